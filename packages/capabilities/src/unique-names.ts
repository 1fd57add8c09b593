/** Gives a function that returns its name, with `_2`, `_3` and so on added when it repeats. */
export function createUniqueNames(): (name: string) => string {
  const taken = new Set<string>();

  return (name) => {
    let unique = name;

    for (let suffix = 2; taken.has(unique); suffix += 1) {
      unique = `${name}_${suffix}`;
    }

    taken.add(unique);

    return unique;
  };
}
