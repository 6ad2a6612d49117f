// The user's picture, which is chosen in a dialog or dropped anywhere on the page.
import { element } from './elements.js';

export class Picker {
  private readonly input = element('picture', HTMLInputElement);

  constructor(onChange: () => void) {
    const remove = element('remove', HTMLButtonElement);
    const changed = (): void => {
      remove.disabled = !this.file;
      onChange();
    };
    this.input.onchange = changed;
    remove.onclick = () => {
      this.input.value = '';
      changed();
    };
    addEventListener('dragover', (event) => {
      if (event.dataTransfer?.types.includes('Files')) event.preventDefault();
    });
    const drop = (event: DragEvent): void => {
      const file = event.dataTransfer?.files[0];
      if (!file) return;
      event.preventDefault();
      event.stopPropagation();
      const first = new DataTransfer();
      first.items.add(file);
      this.input.files = first.files;
      changed();
    };
    // Before an editor, which would insert the file as text.
    addEventListener('drop', drop, { capture: true });
  }

  get file(): File | undefined {
    return this.input.files?.[0];
  }
}
