// A button that has just come under the finger takes no tap, since the tap was meant for what was there before.

const SETTLES_IN = 600;

export function settle(buttons) {
  for (const button of buttons) button.animate([{ pointerEvents: "none", borderColor: "transparent" }, { pointerEvents: "none" }], SETTLES_IN);
}

// Settles the buttons of rows that `redraw` brings or moves.
export function settleMoved(parent, redraw) {
  const tops = () => new Map([...parent.querySelectorAll(".rows button")].map((button) => [button, button.getBoundingClientRect().top]));
  const before = tops();
  redraw();
  settle([...tops()].filter(([button, top]) => !(Math.abs(before.get(button) - top) < 8)).map(([button]) => button));
}
