import { Name } from "../model/names";

/** What limits tasks whatever room the workers have: a tenant by its quota, or a spread group by its rules. */
@unmanaged
export class Limit extends Name {
  /** How many of its tasks have started since the engine has had a queue. It wraps round. */
  starts: u32;
  private watcherList: usize;
  private reservationList: usize;

  /** The owner of a pair with each waiter that it has kept from free room. */
  get watchers(): usize {
    return changetype<usize>(this) + offsetof<Limit>("watcherList");
  }

  /** The same for each waiter under it that has a reservation. */
  get reservers(): usize {
    return changetype<usize>(this) + offsetof<Limit>("reservationList");
  }
}
