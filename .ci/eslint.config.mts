// Lints all JavaScript and TypeScript but the files of unlinted-files.txt. Run it from the project's root.
import fs from 'node:fs';
import path from 'node:path';
import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const unlintedFiles: string[] = fs.readFileSync(path.join(import.meta.dirname, 'unlinted-files.txt'), 'utf8').trim().split('\n');

export default defineConfig(
  // ESLint reads only UTF-8, and this fixture is in Shift_JIS.
  globalIgnores(['target', 'tests/loading/support/shift-jis.js', ...unlintedFiles]),
  js.configs.recommended,
  { files: ['**/*.mts'], extends: [typescript.configs.recommended] },
  { languageOptions: { globals: { ...globals.browser, ...globals.worker, ...globals.node } } },
);
