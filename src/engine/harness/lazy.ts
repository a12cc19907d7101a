// Tables of operations whose code is loaded on first use, so that a command pays only for what it calls.

type Operation = (...args: never[]) => unknown;
type Loaded<F extends Operation> = (...args: Parameters<F>) => Promise<Awaited<ReturnType<F>>>;

/** A table's operations with their first argument given. */
export type Bound<Table> = {
  [Name in keyof Table]: Table[Name] extends (first: never, ...args: infer Args) => infer Result
    ? (...args: Args) => Result
    : never;
};

export function lazy<Module extends Record<Name, Operation>, Name extends keyof Module>(
  load: () => Promise<Module>,
  name: Name,
): Loaded<Module[Name]> {
  return from(load, name)[name];
}

/** The named functions of a module. */
export function from<Module extends Record<Name, Operation>, Name extends keyof Module>(
  load: () => Promise<Module>,
  ...names: Name[]
): { [Each in Name]: Loaded<Module[Each]> } {
  const entries = names.map((name) => [name, async (...args: never[]) => (await load())[name](...args)]);
  return Object.fromEntries(entries);
}

export function bind<First, Table extends Record<string, (first: First, ...args: never[]) => unknown>>(
  first: First,
  table: Table,
): Bound<Table> {
  return Object.fromEntries(
    Object.entries(table).map(([name, run]) => [name, run.bind(undefined, first)]),
  ) as Bound<Table>;
}
