import type { Project } from "../feature/project.ts";

/** Takes over the files of one other tool. Running it a second time changes nothing. */
export interface Importer {
  /** Where that tool keeps them, from the top of the repository. */
  usualPath: string;
  /** What there is of it in a folder, where `usualPath` is more than one path. */
  find?(folder: string): string[];
  /** Whether a file or folder that the user named, by its absolute path, is of this kind. */
  accepts(path: string): boolean;
  run(project: Project, path: string): Promise<Imported[]>;
}

export interface Imported {
  source: string;
  /** The feature that it became, if it became one. */
  feature: string | null;
  changed: boolean;
  summary: string;
  /** What did not carry over, or needs a look. */
  notes: string[];
  /** The command that goes on from here. */
  next: string | null;
}
