// Where the bindings write the amounts that a call reads.

import { permanent } from "../support/heap";
import { List } from "../support/list";

@unmanaged
class Amount {
  private nameWord: f64;
  value: f64;

  /** The number that the bindings gave the name. */
  get name(): i32 {
    return <i32>this.nameWord;
  }
}

const words = permanent<List<f64>>();

/** Makes room for so many amounts, and returns their address. */
export function growInbox(count: i32): usize {
  words.makeRoom(count * <i32>(offsetof<Amount>() / sizeof<f64>()));
  return words.data;
}

export function amountAt(index: i32): Amount {
  return changetype<Amount>(words.data + <usize>index * offsetof<Amount>());
}
