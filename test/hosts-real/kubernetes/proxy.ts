// Stands between the scheduler and the real API server, to delay, refuse or lose requests.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** One request, and the ways that it can go. */
class Exchange {
  arrived = performance.now();
  #plane;
  #request;
  #body;
  #response;
  #upstream;

  constructor(plane, request, body, response) {
    this.#plane = plane;
    this.#request = request;
    this.#body = body;
    this.#response = response;
    this.url = new URL(request.url, plane.url);
    // In the terms of RBAC.
    const prefix = /^\/(api|apis\/[^/]+)\/[^/]+\/(namespaces\/[^/]+\/)?/;
    const [resource, name, subresource] = this.url.pathname.replace(prefix, "").split("/");
    const listing = this.url.searchParams.has("watch") ? "watch" : "list";
    const verbs = { GET: name ? "get" : listing, POST: "create", PUT: "update", PATCH: "patch", DELETE: "delete" };
    const verb = verbs[request.method];
    this.name = name;
    this.action = `${verb} ${subresource ? `${resource}/${subresource}` : resource}`;
    response.on("close", () => this.#upstream?.destroy());
  }

  /** Gives the request to the API server, and keeps the answer from the scheduler. Returns its status. */
  async deliver() {
    return (await this.#send()).resume().statusCode;
  }

  async forward() {
    const upstream = await this.#send();
    this.#upstream = upstream.on("error", () => this.cut());
    this.#response.writeHead(upstream.statusCode).flushHeaders();
    upstream.pipe(this.#response);
    return upstream.statusCode;
  }

  refuse(code, headers = {}) {
    this.#response
      .writeHead(code, headers)
      .end(JSON.stringify({ kind: "Status", code, message: "refused on purpose" }));
  }

  /** Drops the rest of a watch's events. */
  mute() {
    this.#upstream.unpipe().resume();
  }

  end() {
    this.#response.end();
  }

  cut() {
    this.#response.destroy();
  }

  #send() {
    const { method, headers } = this.#request;
    const passed = { authorization: headers.authorization, "content-type": headers["content-type"] };
    return this.#plane.send(method, this.url.pathname + this.url.search, this.#body, passed);
  }
}

export class FaultyProxy {
  exchanges = [];
  #rules = [];
  #server;

  async start(plane) {
    this.#server = createServer(async (request, response) => {
      try {
        await this.#handle(new Exchange(plane, request, await text(request), response));
      } catch {
        response.destroy();
      }
    });
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  seen(action) {
    return this.exchanges.filter((exchange) => exchange.action === action);
  }

  /** Gives the next `times` such requests to `handle`, after earlier rules have had theirs. */
  divert(action, times, handle) {
    this.#rules.push({ action, times, handle });
  }

  /** The next such request, which goes nowhere until the test says. */
  hold(action) {
    return new Promise((resolve) => this.divert(action, 1, resolve));
  }

  #handle(exchange) {
    this.exchanges.push(exchange);
    const rule = this.#rules.find(({ action, times }) => action === exchange.action && times > 0);
    if (!rule) return exchange.forward();
    rule.times--;
    return rule.handle(exchange);
  }
}
