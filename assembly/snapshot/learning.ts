// What min-fragmentation has learned. One walk over its state both saves and restores it, so the two cannot disagree.

import { addPriced, forecast, priced } from "../match/policies/min-fragmentation/forecast";
import {
  history,
  MAX_CHOICE_LABELS,
  MAX_CHOICES,
  MAX_TRACKED,
  STEPS,
  Tracked,
} from "../match/policies/min-fragmentation/history";
import { Label } from "../pool/label";
import { Name } from "../pool/names";
import { Resource } from "../pool/resource";
import { NameKind } from "../protocol";
import { readName, readOptionalName, writeName } from "./names";
import { expect, readCount, readFloat, writeFloat, writeUnsigned } from "./stream";

/** No true figure is near this, and no product of two overflows. */
const LARGEST_FIGURE = 1e100;

let isReading = false;

function figure(value: f64): f64 {
  if (!isReading) writeFloat(value);
  const result = isReading ? readFloat() : value;
  expect(result >= 0 && result < LARGEST_FIGURE);
  return result;
}

function count(value: i32, most: i32): i32 {
  if (!isReading) writeUnsigned(value);
  return isReading ? readCount(most) : value;
}

/** One that is read is retained. */
function name<T>(value: usize, kind: NameKind, isOptional: bool): T {
  if (!isReading) {
    writeName(changetype<Name | null>(value));
    return changetype<T>(value);
  }
  const read: Name | null = isOptional ? readOptionalName<Name>(kind) : readName<Name>(kind);
  if (read) read.retain();
  return changetype<T>(read);
}

function figures(address: usize, length: i32): void {
  for (let at = address; at < address + <usize>length * sizeof<f64>(); at += sizeof<f64>())
    store<f64>(at, figure(load<f64>(at)));
}

function walkTracked(): void {
  let focus = 0;
  for (let i = 0; i < MAX_TRACKED; i++) {
    const tracked = history.tracked(i);
    tracked.resource = name<Resource | null>(changetype<usize>(tracked.resource), NameKind.Resource, true);
    tracked.asked = figure(tracked.asked);
    tracked.askedWithFocus = figure(tracked.askedWithFocus);
    if (tracked === history.focus) focus = i + 1;
  }
  focus = count(focus, MAX_TRACKED);
  history.focus = focus ? history.tracked(focus - 1) : changetype<Tracked | null>(0);
  expect(focus === 0 || (history.tracked(focus - 1).resource !== null && history.fullSize > 0));
}

function walkChoices(): void {
  for (let c = 0; c < MAX_CHOICES; c++) {
    const choice = history.choice(c);
    choice.asked = figure(choice.asked);
    choice.labelCount = count(choice.labelCount, MAX_CHOICE_LABELS);
    for (let i = 0; i < choice.labelCount; i++)
      choice.setLabel(i, name<Label>(changetype<usize>(choice.labelAt(i)), NameKind.Label, false));
  }
}

function walkForecast(): void {
  forecast.stepsPerUnit = figure(forecast.stepsPerUnit);
  forecast.crowding = figure(forecast.crowding);
  figures(forecast.leftovers, STEPS + 1);
  forecast.supportCount = count(forecast.supportCount, MAX_TRACKED);
  for (let i = 0; i < forecast.supportCount; i++) {
    const support = forecast.support(i);
    support.resource = name<Resource>(changetype<usize>(support.resource), NameKind.Resource, false);
    support.stepsPerUnit = figure(support.stepsPerUnit);
  }
  const pricedCount = count(priced.length, MAX_CHOICES * MAX_CHOICE_LABELS);
  for (let i = 0; i < pricedCount; i++) {
    const label = isReading ? readName<Label>(NameKind.Label) : priced.at(i);
    if (isReading) addPriced(label);
    else writeName(label);
    label.price = <f32>min(figure(label.price), 1e6);
  }
}

export function walkLearning(reads: bool): void {
  isReading = reads;
  history.tasksSeen = figure(history.tasksSeen);
  history.fullSize = figure(history.fullSize);
  history.bulk = figure(history.bulk);
  walkTracked();
  walkChoices();
  figures(history.shareAddress(0), STEPS + 1);
  walkForecast();
}
