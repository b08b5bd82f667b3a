declare const opaque: unique symbol;

/** A task that has been checked and encoded once, by `engine.prepare`. */
export interface PreparedTask {
  readonly [opaque]: true;
}
