// Makes agentls.vsix, marked for this platform because the server is inside.
import { copyFileSync } from 'node:fs';
import { createVSIX } from '@vscode/vsce';
import './build';

copyFileSync('../LICENSE', 'LICENSE');
await createVSIX({
  packagePath: 'agentls.vsix',
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
});
