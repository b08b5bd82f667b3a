// Whether an optional kind is really out of reach. An API server that is starting refuses kinds that it will soon serve.

import { accessTo } from "./access.js";
import { type ApiClient, hasStatus, Status } from "./client.js";
import type { Resource } from "./resources.js";

/** A refusal about which no access review can be had is believed once it has lasted this long. */
const LASTING_MS = 5000;

/** The cluster does not serve the kind, or the role does not allow it. */
export type Absence = "absent" | "forbidden";

export class AbsenceCheck {
  #wasServed = false;
  /** The refusal that every attempt has met, and since when, on the clock of `performance.now`. */
  #suspected: { absence: Absence; since: number } | undefined;
  readonly #client: ApiClient;
  readonly #resource: Resource;

  constructor(client: ApiClient, resource: Resource) {
    this.#client = client;
    this.#resource = resource;
  }

  noteServed(): void {
    this.#wasServed = true;
    this.#suspected = undefined;
  }

  /** What a failed list or watch shows, or undefined while it may yet pass. */
  async confirm(error: unknown): Promise<Absence | undefined> {
    if (hasStatus(error, Status.NotFound)) return this.#confirmAbsent();
    if (hasStatus(error, Status.Forbidden)) return this.#confirmForbidden().catch(() => this.#startOver());
    return this.#startOver();
  }

  #confirmAbsent(): Absence | undefined {
    if (this.#hasLasted("absent")) this.#wasServed = false;
    return this.#wasServed ? undefined : "absent";
  }

  async #confirmForbidden(): Promise<Absence | undefined> {
    const answers = [
      await accessTo(this.#client, ["list", this.#resource]),
      await accessTo(this.#client, ["watch", this.#resource]),
    ];
    if (answers.includes("denied")) return "forbidden";
    return answers.includes("unknown") && this.#hasLasted("forbidden") ? "forbidden" : undefined;
  }

  #hasLasted(absence: Absence): boolean {
    if (this.#suspected?.absence !== absence) this.#suspected = { absence, since: performance.now() };
    return performance.now() - this.#suspected.since >= LASTING_MS;
  }

  #startOver(): undefined {
    this.#suspected = undefined;
    return undefined;
  }
}
