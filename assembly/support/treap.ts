// A sorted set whose items carry their own links, so that adding or removing one needs no memory. It is a search tree
// that is also a heap by a hash of each item's address, which keeps it balanced.

@unmanaged
export class TreapNode {
  left: TreapNode | null;
  right: TreapNode | null;
  parent: TreapNode | null;

  /** @inline */
  get weight(): u32 {
    const product = changetype<u32>(this) * 0x9e37_79b1;
    return (product ^ (product >> 15)) * 0x85eb_ca6b;
  }

  next<T>(): T | null {
    return changetype<T | null>(successor(this));
  }

  previous<T>(): T | null {
    return changetype<T | null>(predecessor(this));
  }
}

function successor(start: TreapNode): TreapNode | null {
  let node = start.right;
  if (node) {
    while (node.left) node = changetype<TreapNode>(node.left);
    return node;
  }
  let child = start;
  while (child.parent && changetype<TreapNode>(child.parent).right === child)
    child = changetype<TreapNode>(child.parent);
  return child.parent;
}

function predecessor(start: TreapNode): TreapNode | null {
  let node = start.left;
  if (node) {
    while (node.right) node = changetype<TreapNode>(node.right);
    return node;
  }
  let child = start;
  while (child.parent && changetype<TreapNode>(child.parent).left === child)
    child = changetype<TreapNode>(child.parent);
  return child.parent;
}

/** All zeros is an empty one. `T` extends `TreapNode`, and has a method `precedes(other: T): bool`. */
@unmanaged
export class Treap<T> {
  root: TreapNode | null;
  first: T | null;
  last: T | null;
  /** For items that keep a summary of all below them: works one out again, and returns whether it has changed. */
  summarise: ((node: TreapNode) => bool) | null;

  /** It goes after any that are equal to it. Adding at either end takes constant time. */
  insert(item: T): void {
    const node = changetype<TreapNode>(item);
    node.left = null;
    node.right = null;
    node.parent = null;
    if (this.root) this.attach(item);
    else this.plant(item);
    this.summariseOne(node);
    while (node.parent && changetype<TreapNode>(node.parent).weight < node.weight) this.lift(node);
    this.summariseFrom(node.parent);
  }

  /** It makes no comparison, so the item's key may have changed already. */
  remove(item: T): void {
    const node = changetype<TreapNode>(item);
    if (this.first === item) this.first = node.next<T>();
    if (this.last === item) this.last = node.previous<T>();
    while (node.left && node.right) {
      const left = changetype<TreapNode>(node.left);
      const right = changetype<TreapNode>(node.right);
      this.lift(left.weight > right.weight ? left : right);
    }
    this.replace(node, node.left ? node.left : node.right);
    this.summariseFrom(node.parent);
  }

  /** For a node whose own part of the summary has changed. */
  summariseFrom(start: TreapNode | null): void {
    let node = start;
    while (node && this.summariseOne(node)) node = node.parent;
  }

  /** @inline */
  private summariseOne(node: TreapNode): bool {
    const summarise = this.summarise;
    return summarise ? summarise(node) : false;
  }

  private plant(item: T): void {
    this.root = changetype<TreapNode>(item);
    this.first = item;
    this.last = item;
  }

  private attach(item: T): void {
    const node = changetype<TreapNode>(item);
    const isLast = !item.precedes(changetype<T>(this.last));
    const isFirst = !isLast && item.precedes(changetype<T>(this.first));
    let parent = changetype<TreapNode>(isLast ? this.last : this.first);
    let goesLeft = isFirst;
    for (let below: TreapNode | null = isLast || isFirst ? null : this.root; below; ) {
      parent = changetype<TreapNode>(below);
      goesLeft = item.precedes(changetype<T>(parent));
      below = goesLeft ? parent.left : parent.right;
    }
    node.parent = parent;
    if (goesLeft) parent.left = node;
    else parent.right = node;
    if (isFirst) this.first = item;
    if (isLast) this.last = item;
  }

  /** Turns the tree so that a node stands where its parent did. */
  private lift(node: TreapNode): void {
    const parent = changetype<TreapNode>(node.parent);
    const isLeft = parent.left === node;
    const between = isLeft ? node.right : node.left;
    this.replace(parent, node);
    if (isLeft) {
      parent.left = between;
      node.right = parent;
    } else {
      parent.right = between;
      node.left = parent;
    }
    parent.parent = node;
    if (between) between.parent = parent;
    this.summariseOne(parent);
    this.summariseOne(node);
  }

  private replace(old: TreapNode, node: TreapNode | null): void {
    const parent = old.parent;
    if (node) node.parent = parent;
    if (!parent) this.root = node;
    else if (parent.left === old) parent.left = node;
    else parent.right = node;
  }
}
