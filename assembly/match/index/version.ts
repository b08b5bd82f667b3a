/**
 * What a shape has noted of the index holds until this rises: when the workers change, or a column or a clause's row is
 * given out. Nothing else can make a note wrong, since a label keeps its row for good.
 */
export let indexVersion: u64 = 1;

export function noteIndexReshaped(): void {
  indexVersion++;
}
