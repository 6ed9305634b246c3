/** Takes the keyboard's focus when the control that held it has just left the page. */
export function catchFocus(element: HTMLElement): void {
  if (document.activeElement === document.body) element.focus({ preventScroll: true });
}

/** Takes the keyboard's focus on appearing. */
export function takeFocus(element: HTMLElement): void {
  element.focus();
}
