// Drawing a view although the server refuses some of the settings in its address.

import { amend, current, currentPath } from "./addresses.js";
import { problem } from "./dom.js";

const SETTINGS = ["mode", "unit", "sort", "correct", "filter"];

/** Each setting is tried in turn. Those that are refused leave the address, and the view says why. */
export async function withoutBadSettings(draw, refusal, signal) {
  const parameters = [...current()];
  const settings = parameters.filter(([name]) => SETTINGS.includes(name));

  function leaveOut(some) {
    signal.throwIfAborted();
    amend(`${currentPath()}?${new URLSearchParams(parameters.filter((own) => !some.includes(own)))}`);
  }

  async function faultWithout(some) {
    leaveOut(some);
    return draw().then(() => null, (error) => error);
  }

  if (!settings.length) throw refusal;
  if (await faultWithout(settings)) {
    leaveOut([]);
    throw refusal;
  }
  const faults = new Map();
  for (const [place, setting] of settings.entries()) {
    const fault = await faultWithout([...faults.keys(), ...settings.slice(place + 1)]);
    if (fault) faults.set(setting, fault);
  }
  leaveOut([...faults.keys()]);
  const page = await draw();
  const reasons = [...faults].map(([[name, value], { message }]) => problem({ message: `The ${name} “${value}” was left out. ${message}` }));
  return { ...page, content: [reasons, page.content] };
}
