// Enough of a Makefile to tell what a target runs.
export interface Makefile {
  /** In the order written, so that the first is the default goal. */
  rules: Map<string, { prerequisites: string[]; recipe: string[] }>;
  /** Every assignment to each variable, as operator and value. */
  variables: Map<string, string[]>;
  includes: string[];
}

export function parseMakefile(text: string): Makefile {
  const makefile: Makefile = { rules: new Map(), variables: new Map(), includes: [] };
  let recipes: string[][] = [];
  for (const raw of text.replace(/\\\n\s*/g, " ").split("\n")) {
    const line = raw.startsWith("\t") ? raw.trim() : raw.replace(/#.*/, "").trim();
    if (line === "" || line.startsWith("#")) continue;
    const assignment = /^(?:(?:export|override)\s+)*([\w.-]+)\s*([:?+!]*=)\s*(.*)/.exec(line);
    const rule = /^([^:=]+)::?([^;]*)(?:;(.*))?/.exec(line);
    if (raw.startsWith("\t")) {
      for (const recipe of recipes) recipe.push(line);
    } else if (assignment) {
      const [, name = "", operator, value] = assignment;
      makefile.variables.set(name, [...makefile.variables.get(name) ?? [], `${operator} ${value}`]);
    } else if (/^[-s]?include\s/.test(line)) {
      makefile.includes.push(...line.split(/\s+/).slice(1));
    } else if (rule) {
      const [, targets = "", prerequisites = "", inline] = rule;
      recipes = targets.trim().split(/\s+/).map((target) => {
        const entry = makefile.rules.get(target) ?? { prerequisites: [], recipe: [] };
        makefile.rules.set(target, entry);
        entry.prerequisites.push(...prerequisites.match(/\S+/g) ?? []);
        if (inline) entry.recipe.push(inline.trim());
        return entry.recipe;
      });
    }
  }
  return makefile;
}

/** A recipe line as the shell gets it. Each variable that it uses is added to `used`. */
export function expand(line: string, makefile: Makefile, used: Set<string>, open: string[] = []): string {
  return line.replace(/\$\$|\$[({]([\w.-]+)[)}]/g, (_, name: string | undefined) => {
    if (name === undefined) return "$";
    if (name === "MAKE") return "make";
    if (open.includes(name)) return "";
    used.add(name);
    const value = (makefile.variables.get(name) ?? []).reduce((sum, assignment) => {
      const text = assignment.slice(assignment.indexOf(" ") + 1);
      return assignment.startsWith("+") ? `${sum} ${text}` : text;
    }, "");
    return expand(value, makefile, used, [...open, name]);
  });
}
