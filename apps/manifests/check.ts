// Checks objects that come from a file, and so have not been through an API server.

import { checkName, checkQuantity, checkText } from "../support/checks.js";
import { invalidField, type Path } from "../support/errors.js";
import { isObject } from "../support/objects.js";
import type { Node, Pod } from "./objects.js";

type Check = (value: unknown, path: Path) => void;

function checkThat(isValid: (value: unknown) => boolean, expected: string): Check {
  return (value, path) => {
    if (!isValid(value)) throw invalidField(path, expected, value);
  };
}

const checkBoolean = checkThat((value) => typeof value === "boolean", "true or false");
const checkFinite = checkThat(Number.isFinite, "a finite number");

function oneOf(...choices: unknown[]): Check {
  return checkThat((value) => choices.includes(value), `one of ${choices.join(", ")}`);
}

function listOf(check: Check): Check {
  return (value, path) => {
    if (!Array.isArray(value)) throw invalidField(path, "a list", value);
    for (const [index, entry] of value.entries()) check(entry, [...path, index]);
  };
}

function mapOf(check: Check): Check {
  return (value, path) => {
    if (!isObject(value)) throw invalidField(path, "an object", value);
    for (const [key, entry] of Object.entries(value)) check(entry, [...path, key]);
  };
}

/** Fields that are not listed are allowed. An optional field may be null, which Kubernetes reads as absent. */
function objectOf(optional: Record<string, Check>, required: Record<string, Check> = {}): Check {
  return (value, path) => {
    if (!isObject(value)) throw invalidField(path, "an object", value);
    for (const [name, check] of Object.entries(required)) check(value[name], [...path, name]);
    for (const [name, check] of Object.entries(optional)) {
      if (value[name] !== undefined && value[name] !== null) check(value[name], [...path, name]);
    }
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
const weightedPodTerm = objectOf({}, { weight: checkFinite, podAffinityTerm: podTerm });
const podAffinity = objectOf({
  requiredDuringSchedulingIgnoredDuringExecution: listOf(podTerm),
  preferredDuringSchedulingIgnoredDuringExecution: listOf(weightedPodTerm),
});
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

export function checkPod(value: object): Pod {
  pod(value, []);
  return value as Pod;
}

export function checkNode(value: object): Node {
  node(value, []);
  return value as Node;
}
