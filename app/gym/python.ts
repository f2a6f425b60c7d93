/** Where Python is, and our file for it. */
import { createRequire } from "node:module";

/** The user's Python: a program's name or path, never a shell command. */
export const python = (): string => process.env.WHYRL_PYTHON || "python3";

/** The path of whyrl.py, which the build makes from app/python/whyrl. */
export const script = (): string => createRequire(import.meta.url).resolve("#python");

/** What to say when that Python cannot be started. */
export const cannotStart = ({ code, message }: NodeJS.ErrnoException): string =>
  `cannot start ${python()} (${code === "ENOENT" ? "not found" : (code ?? message)}); set WHYRL_PYTHON to the Python that you train with`;
