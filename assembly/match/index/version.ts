/** Rises whenever the workers, the columns or the rows change. What a shape has noted of the index holds until then. */
export let indexVersion: u64 = 1;

export function noteIndexReshaped(): void {
  indexVersion++;
}
