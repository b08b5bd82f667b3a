// Saving and restoring the history and the forecast. docs/snapshots.md lists the parts in this order.

import { Label } from "../../../model/label";
import { Resource } from "../../../model/resource";
import { NameKind } from "../../../protocol";
import { Archive } from "../../archive";
import { forecast } from "./forecast";
import { history, MAX_CHOICE_LABELS, MAX_CHOICES, MAX_TRACKED, STEPS, Tracked } from "./history";
import { addPrice, clearPrices, findPrice, LabelPrice, MAX_PRICES, priceAt, priceCount } from "./prices";

/** No true figure is near this, and no product of two overflows. */
const LARGEST_FIGURE = 1e100;
const LARGEST_PRICE = 1e6;

function expectFigure(archive: Archive, value: f64): f64 {
  archive.expect(value >= 0 && value < LARGEST_FIGURE);
  return value;
}

function figure(archive: Archive, value: f64): f64 {
  return expectFigure(archive, archive.float(value));
}

/** One for each number of steps. */
function figuresByStep(archive: Archive, address: usize): void {
  archive.floats(address, STEPS + 1);
  for (let step = 0; step <= STEPS && archive.isReading; step++) {
    expectFigure(archive, load<f64>(address + <usize>step * sizeof<f64>()));
  }
}

function archiveTracked(archive: Archive): void {
  let focus = 0;
  for (let i = 0; i < MAX_TRACKED; i++) {
    const tracked = history.tracked(i);
    tracked.resource = archive.optionalName<Resource>(tracked.resource, NameKind.Resource);
    tracked.asked = figure(archive, tracked.asked);
    tracked.askedWithFocus = figure(archive, tracked.askedWithFocus);
    if (tracked === history.focus) focus = i + 1;
  }
  focus = archive.count(focus, MAX_TRACKED);
  history.focus = focus ? history.tracked(focus - 1) : changetype<Tracked | null>(0);
  archive.expect(focus === 0 || (history.tracked(focus - 1).resource !== null && history.fullSize > 0));
}

function archiveChoices(archive: Archive): void {
  for (let c = 0; c < MAX_CHOICES; c++) {
    const choice = history.choice(c);
    choice.asked = figure(archive, choice.asked);
    choice.labelCount = archive.count(choice.labelCount, MAX_CHOICE_LABELS);
    for (let i = 0; i < choice.labelCount; i++)
      choice.setLabel(i, archive.name<Label>(choice.labelAt(i), NameKind.Label));
  }
}

function archiveForecast(archive: Archive): void {
  forecast.stepsPerUnit = figure(archive, forecast.stepsPerUnit);
  forecast.crowding = figure(archive, forecast.crowding);
  figuresByStep(archive, forecast.leftovers);
  forecast.supportCount = archive.count(forecast.supportCount, MAX_TRACKED);
  for (let i = 0; i < forecast.supportCount; i++) {
    const support = forecast.support(i);
    support.resource = archive.name<Resource>(support.resource, NameKind.Resource);
    support.stepsPerUnit = figure(archive, support.stepsPerUnit);
  }
}

function readPrice(archive: Archive): LabelPrice {
  const label = archive.name<Label>(changetype<Label>(0), NameKind.Label);
  archive.expect(!findPrice(label));
  return addPrice(label);
}

function archivePrices(archive: Archive): void {
  const count = archive.count(priceCount(), MAX_PRICES);
  if (archive.isReading) clearPrices();
  for (let i = 0; i < count; i++) {
    const priced = archive.isReading ? readPrice(archive) : priceAt(i);
    if (!archive.isReading) archive.name<Label>(priced.label, NameKind.Label);
    priced.price = <f32>min(figure(archive, priced.price), LARGEST_PRICE);
  }
}

export function archiveLearning(archive: Archive): void {
  history.tasksSeen = figure(archive, history.tasksSeen);
  history.fullSize = figure(archive, history.fullSize);
  history.bulk = figure(archive, history.bulk);
  archiveTracked(archive);
  archiveChoices(archive);
  figuresByStep(archive, history.shareAddress(0));
  archiveForecast(archive);
  archivePrices(archive);
}
