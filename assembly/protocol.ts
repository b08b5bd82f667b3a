// Everything that both sides of the wasm boundary must agree on. This file is valid AssemblyScript
// and valid TypeScript, and the bindings import it as it is.
//
// Messages are runs of f64 words. A name is the integer id that the core gave it. [a, b] is a word of two 32-bit halves.
//
//   task       shape, then its id as text, which is empty if it has none
//   shape      text whose words are: demands, { TaskField, its words }...
//              or for a resident shape, one word whose upper half is 0 and whose lower half is its address
//   demands    COUNT { resource, amount }... or for devices { resource, minus how many, the amount of each }
//   selector   COUNT { COUNT { clause }... }...            any one run of clauses must hold
//   clause     ClauseKind, key, then a bound or COUNT { label }...
//   worker     { WorkerField, its words }...
//   text       a word whose upper half is a u32 count of bytes, then UTF-16 code units, four to a word
//   placement  0 for none, or: lease, [worker slot, COUNT] { [devices 0-31, devices 32-63] [resource, unused] }...
//              A named placement is followed by its task's id as text.
//   state      draining, tasks, maxTasks, COUNT { key or 0, label }... COUNT { resource, capacity, free, COUNT { free }... }...

/** Amounts are integers of this many decimals, unless the engine's options say fewer. */
export const MAX_DECIMALS = 5;

/** In UTF-16 code units: an id, a name, a label value, a taint, or a quantity's text. */
export const MAX_NAME_LENGTH = 4096;
export const MAX_WORKERS = 4_000_000;
export const MAX_LEASES = 16_000_000;
/** For one worker or one task. Scores are sized so that this many terms cannot overflow. */
export const MAX_RESOURCES = 256;
/** For one resource of one worker: a set of devices is one 64-bit word. */
export const MAX_DEVICES = 64;
/** For one worker: resources that list their devices' sizes. The length of a lease must fit in 16 bits. */
export const MAX_SIZED_RESOURCES = 64;

/** For one worker, of labels and of taints. */
export const MAX_LABELS = 1024;
export const MAX_SPREAD_RULES = 16;
export const MAX_GROUP = 100_000;
/** Conditions and listed values in one selector, or entries in one list of tolerations. */
export const MAX_SELECTOR_SIZE = 100_000;
export const MAX_PREFERENCES = 256;
export const MAX_WAITING = 8_000_000;

/** The bulk calls send this many rows at a time, so that their messages stay small and in the cache. */
export const ROWS_PER_MESSAGE = 256;
/** Both message boxes have at least this many words from the start: enough for any id, demands or placement. */
export const LEAST_BOX_WORDS = 1280;

/** The optional parts of a task. */
export enum TaskField {
  /** worker id */
  Worker = 0,
  /** selector */
  Selector = 1,
  /** The number of taints, the number of prefixes, then each of both. */
  Tolerations = 2,
  /** COUNT { weight, selector }... */
  Prefer = 3,
  /** COUNT { group, key or 0, maxSkew, maxPerDomain }... */
  Spread = 4,
  /** key */
  Minimize = 5,
  /** It has no words. */
  Movable = 6,
  /** These are for the queue. They come last, and have one word each. */
  Priority = 7,
  Tenant = 8,
  Duration = 9,
  Preempt = 10,
}

export enum WorkerField {
  /** COUNT { resource, devices, amount }...: with devices, the amount is the size of each. Minus the devices has an amount for each. */
  Resources = 1,
  /** COUNT { label }... */
  Labels = 2,
  /** COUNT { taint }... */
  Taints = 3,
  MaxTasks = 4,
  Draining = 5,
}

export enum ClauseKind {
  OneOf = 0,
  NoneOf = 1,
  Exists = 2,
  Lacks = 3,
  Above = 4,
  AtLeast = 5,
  Below = 6,
  AtMost = 7,
  /** Made by the core from a task's tolerations. */
  Tolerates = 8,
  /** Made by the core from a spread rule: the worker's domain holds fewer than `bound` of the group that it lists. */
  HasVacancy = 9,
}

export enum NameKind {
  Resource = 0,
  Key = 1,
  /** A value of one key. Taints are labels that have no key. */
  Label = 2,
  TaskId = 3,
  /** A worker's id, in a task. */
  WorkerId = 4,
  SpreadGroup = 5,
  Tenant = 6,
  /** The words of a resident shape. */
  Shape = 7,
  /** All that the waiting tasks of one line share. */
  Line = 8,
  /** The rules and the resources by which some waiting tasks choose their workers. */
  Audience = 9,
}

/** Why the core turns a call down. It has changed nothing when it does. */
export enum Refusal {
  OutOfMemory = 0,
  TooManyWorkers = 1,
  TooManyLeases = 2,
  TooManyResources = 3,
  CapacityOutOfRange = 4,
  DebtOutOfRange = 5,
  DeviceInUse = 6,
  KindInUse = 7,
  NoSuchDevice = 8,
  WrongDeviceCount = 9,
  DuplicateTask = 10,
  BadSnapshot = 11,
  TooManyDemands = 12,
  NotMovable = 13,
}

export enum Released {
  NotHeld = 0,
  Yes = 1,
  /** A batch is half placed, and one of its getters has made this call. */
  NotNow = 2,
}

export enum Strategy {
  Pack = 0,
  Spread = 1,
  StrictPack = 2,
  StrictSpread = 3,
}

/** What a plan of moves is for. */
export enum Goal {
  Drain = 0,
  Fit = 1,
  Consolidate = 2,
  Balance = 3,
}

/** Why a worker turns a task down. These are finer than the public kinds, so that the message can say more. */
export enum Reason {
  None = 0,
  OtherWorker = 1,
  Selector = 2,
  Taint = 3,
  Lacks = 4,
  TooSmall = 5,
  WrongDevices = 6,
  Draining = 7,
  MaxTasks = 8,
  Busy = 9,
  EveryDeviceBusy = 10,
  DevicesBusy = 11,
  NoDomain = 12,
  DomainFull = 13,
}

/** What came of asking the queue for its next start. */
export enum Dispatched {
  Nothing = 0,
  Started = 1,
  /** Tasks were evicted for one that starts when they have been released. */
  Handover = 2,
  /** It would evict a task that the caller has asked to spare for now. */
  PutOff = 3,
}

/** Why a task waits. These are finer than the public reasons, so that the message can say more. */
export enum WaitReason {
  Ready = 0,
  Busy = 1,
  /** It is busy, and room is held for it. */
  Holding = 2,
  Quota = 3,
  HeldRoom = 4,
  Handover = 5,
  NoWorker = 6,
  BeyondQuota = 7,
}
