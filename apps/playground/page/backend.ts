import { type Call, type Methods, Refused, type Reply } from "../messages.js";

/** The bundle of worker/main.ts. The build puts it here, so that starting a Web Worker fetches nothing. */
declare const WORKER_SOURCE: string;

const WORKER_URL = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));

/** A Web Worker of its own for one job, since ending it is the only way to cut a long call short. */
export class Backend {
  readonly #worker = new Worker(WORKER_URL);
  #isStopped = false;

  call<Name extends keyof Methods>(
    method: Name,
    ...params: Parameters<Methods[Name]>
  ): Promise<Awaited<ReturnType<Methods[Name]>>> {
    return new Promise((resolve, reject) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = ({ data }: MessageEvent<Reply>) => {
        port1.close();
        if (this.#isStopped) return;
        if ("error" in data) reject(new Refused(data.error, data.offers));
        else resolve(data.result as Awaited<ReturnType<Methods[Name]>>);
      };
      this.#worker.onerror = ({ message }) => reject(new Error(`taskfit could not start: ${message}`));
      this.#worker.postMessage({ method, params } satisfies Call, [port2]);
    });
  }

  /** Calls under way never settle, so whatever awaits them goes no further. */
  stop(): void {
    this.#isStopped = true;
    this.#worker.terminate();
  }
}
