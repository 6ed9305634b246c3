/** What the user should know about the latest change. */
class Notes {
  all: string[] = $state([]);

  show = (notes: string[]): void => {
    this.all = notes;
  };
}

export const notes = new Notes();
