// Checks objects that come from a file, and so have not been through an API server.

import { type Field, fieldOf, invalid } from "../../bindings/core/errors.js";
import {
  checkBoolean,
  checkFinite,
  checkList,
  checkName,
  checkObject,
  checkText,
} from "../../bindings/engine/check.js";
import { checkQuantity } from "../../bindings/engine/quantity.js";
import type { Node, Pod } from "./objects.js";

type Check = (value: unknown, field: Field) => unknown;

function listOf(check: Check): Check {
  return (value, field) => {
    for (const [index, entry] of checkList(value, field, Infinity).entries()) check(entry, fieldOf(field, index));
  };
}

function mapOf(check: Check): Check {
  return (value, field) => {
    for (const [key, entry] of Object.entries(checkObject(value, field))) check(entry, fieldOf(field, key));
  };
}

/** Other fields may be there too. Kubernetes reads null as absent. */
function objectOf(optional: Record<string, Check>, required: Record<string, Check> = {}): Check {
  return (value, field) => {
    const object = checkObject(value, field);
    for (const [name, check] of Object.entries(required)) check(object[name], fieldOf(field, name));
    for (const [name, check] of Object.entries(optional)) {
      if (object[name] !== undefined && object[name] !== null) check(object[name], fieldOf(field, name));
    }
  };
}

function oneOf(...choices: string[]): Check {
  return (value, field) => {
    if (!choices.includes(value as string)) throw invalid(field, `one of ${choices.join(", ")}`, value);
  };
}

const texts = listOf(checkText);
const labels = mapOf(checkText);
const amounts = mapOf(checkQuantity);
const anyObject = objectOf({});
const resources = objectOf({ requests: amounts, limits: amounts });
const metadata = objectOf({ namespace: checkText, labels }, { name: checkName });

const operator = oneOf("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt");
const requirements = listOf(objectOf({ values: texts }, { key: checkName, operator }));
const labelSelector = objectOf({ matchLabels: labels, matchExpressions: requirements });
const nodeTerm = objectOf({ matchExpressions: requirements, matchFields: requirements });
const nodeAffinity = objectOf({
  requiredDuringSchedulingIgnoredDuringExecution: objectOf({ nodeSelectorTerms: listOf(nodeTerm) }),
  preferredDuringSchedulingIgnoredDuringExecution: listOf(objectOf({ preference: nodeTerm }, { weight: checkFinite })),
});
const podTerm = objectOf(
  { labelSelector, namespaces: texts, namespaceSelector: labelSelector },
  { topologyKey: checkName },
);
const podAffinity = objectOf({ requiredDuringSchedulingIgnoredDuringExecution: listOf(podTerm) });
const spreadConstraint = objectOf(
  { labelSelector, matchLabelKeys: texts, minDomains: checkFinite },
  { topologyKey: checkName, maxSkew: checkFinite },
);

const port = objectOf({ containerPort: checkFinite, hostPort: checkFinite, hostIP: checkText, protocol: checkText });
const containers = listOf(objectOf({ resources, ports: listOf(port) }));
const granted = { resources, allocatedResources: amounts };

const podSpec = objectOf({
  nodeName: checkText,
  priority: checkFinite,
  schedulingGates: listOf(anyObject),
  containers,
  initContainers: containers,
  resources,
  overhead: amounts,
  hostNetwork: checkBoolean,
  nodeSelector: labels,
  affinity: objectOf({ nodeAffinity, podAffinity, podAntiAffinity: podAffinity }),
  tolerations: listOf(objectOf({ key: checkText, operator: checkText, value: checkText, effect: checkText })),
  topologySpreadConstraints: listOf(spreadConstraint),
  volumes: listOf(anyObject),
  resourceClaims: listOf(anyObject),
});
const podStatus = objectOf({
  ...granted,
  conditions: listOf(anyObject),
  containerStatuses: listOf(objectOf(granted)),
  initContainerStatuses: listOf(objectOf(granted)),
});
const pod = objectOf({ status: podStatus }, { metadata, spec: podSpec });

const effect = oneOf("NoSchedule", "PreferNoSchedule", "NoExecute");
const taints = listOf(objectOf({ value: checkText }, { key: checkName, effect }));
const nodeSpec = objectOf({ unschedulable: checkBoolean, taints });
const node = objectOf({ spec: nodeSpec, status: objectOf({ allocatable: amounts, capacity: amounts }) }, { metadata });

export function checkPod(value: unknown): Pod {
  pod(checkObject(value, "task"), "");
  return value as Pod;
}

export function checkNode(value: unknown): Node {
  node(checkObject(value, "worker"), "");
  return value as Node;
}
