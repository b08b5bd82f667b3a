// What the role allows. An API server that is starting has not read the roles yet, and denies everything.

import { type ApiClient, hasStatus, Status } from "./client.js";
import { NODES, pathOf, type Resource } from "./resources.js";

const ACCESS_REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";

export type Permission = [verb: string, resource: Resource];

/** "unknown" where the question itself is not allowed. */
export type Access = "allowed" | "denied" | "unknown";

async function review(client: ApiClient, [verb, { group, name }]: Permission): Promise<Access> {
  const spec = { resourceAttributes: { verb, group, resource: name } };
  try {
    const { status } = await client.call<{ status: { allowed: boolean } }>("POST", ACCESS_REVIEWS, { spec });
    return status.allowed ? "allowed" : "denied";
  } catch (error) {
    if (hasStatus(error, Status.Forbidden, Status.NotFound)) return "unknown";
    throw error;
  }
}

/** It fails while the server cannot tell. */
export async function accessTo(client: ApiClient, permission: Permission): Promise<Access> {
  if ((await review(client, permission)) === "allowed") return "allowed";
  // Every role that works allows this, so a server that answers it has read the roles.
  await client.call("GET", `${pathOf(NODES)}?limit=1`);
  return review(client, permission);
}
