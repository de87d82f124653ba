// What viser's page lacks: keys that always work, and a gamepad.
if (!window.hasQuadrupedInput) {
  window.hasQuadrupedInput = true;
  const TICK_MS = 50, DEAD_ZONE = 0.12, NOTCH_PERCENT = 5;
  const STOP_BUTTON = 1;  // B, or the circle
  const STICKS = [["Forward %", 1], ["Left %", 0], ["Turn left %", 2]];  // each slider's axis of the gamepad

  const press = (key, code) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, code, bubbles: true }));

  // A list or a box that was clicked would keep the keys for itself. Only the search of commands needs letters.
  addEventListener("keydown", (event) => {
    const isCommand = /^[a-z ]$/i.test(event.key) && !(event.ctrlKey || event.metaKey || event.altKey);
    if (!isCommand || !event.target.matches("input, button") || event.target.closest("[role=dialog]")) return;
    event.preventDefault();
    event.stopPropagation();
    event.target.blur();
    press(event.key, event.code);
  }, true);

  // viser's own keys, which it hears after ours, would move the camera away from the robot.
  document.documentElement.addEventListener("keydown", (event) => {
    if (/^(Key[WASDQE]|Arrow)/.test(event.code) && !event.target.matches("input")) event.stopPropagation();
  });

  const setSlider = (name, percent) => {
    let row = [...document.querySelectorAll("label")].find((label) => label.textContent === name);
    while (row && !row.querySelector("input:not([type=hidden])")) row = row.parentElement;
    const box = row?.querySelector("input:not([type=hidden])");
    if (!box) return;
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(box, percent);
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };

  // A gamepad that is unplugged, or whose page is left, counts as one at rest.
  const sentPercents = [0, 0, 0];
  setInterval(() => {
    const pad = document.hasFocus() ? [...(navigator.getGamepads?.() ?? [])].find((each) => each?.mapping === "standard") : null;
    if (pad?.buttons[STOP_BUTTON].pressed) press("x", "KeyX");
    STICKS.forEach(([name, axis], slider) => {
      const share = pad && Math.abs(pad.axes[axis]) > DEAD_ZONE ? -pad.axes[axis] : 0;
      const percent = NOTCH_PERCENT * Math.round(100 * share / NOTCH_PERCENT);
      if (percent !== sentPercents[slider]) setSlider(name, percent);
      sentPercents[slider] = percent;
    });
  }, TICK_MS);
}
