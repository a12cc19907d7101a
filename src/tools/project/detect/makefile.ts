// Enough of a Makefile to tell what a target runs.
interface Rule {
  prerequisites: string[];
  recipe: string[];
}

/** The rules, and a function that gives a line of them as the shell gets it. */
export function parseMakefile(text: string): { rules: Map<string, Rule>; expand(line: string): string } {
  const rules = new Map<string, Rule>();
  const variables = new Map([["MAKE", "make"]]);
  let recipes: string[][] = [];
  for (const raw of text.replace(/\\\n\s*/g, " ").split("\n")) {
    const line = raw.startsWith("\t") ? raw.trim() : raw.replace(/#.*/, "").trim();
    if (line === "" || line.startsWith("#")) continue;
    const assignment = /^(?:(?:export|override)\s+)*([\w.-]+)\s*([:?+!]*=)\s*(.*)/.exec(line);
    const rule = /^([^:=]+)::?([^;]*)(?:;(.*))?/.exec(line);
    if (raw.startsWith("\t")) {
      for (const recipe of recipes) recipe.push(line);
    } else if (assignment) {
      const [, name = "", operator, value = ""] = assignment;
      variables.set(name, operator === "+=" ? `${variables.get(name) ?? ""} ${value}` : value);
    } else if (rule) {
      const [, targets = "", prerequisites = "", inline] = rule;
      recipes = targets.trim().split(/\s+/).map((target) => {
        const entry = rules.get(target) ?? { prerequisites: [], recipe: [] };
        rules.set(target, entry);
        entry.prerequisites.push(...prerequisites.match(/\S+/g) ?? []);
        if (inline) entry.recipe.push(inline.trim());
        return entry.recipe;
      });
    }
  }
  const expand = (line: string, open: string[] = []): string =>
    line.replace(/\$\$|\$[({]([\w.-]+)[)}]/g, (_, name: string | undefined) => {
      if (name === undefined) return "$";
      return open.includes(name) ? "" : expand(variables.get(name) ?? "", [...open, name]);
    });
  return { rules, expand };
}
