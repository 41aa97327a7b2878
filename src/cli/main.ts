#!/usr/bin/env node
import { isAtLeast, OLDEST } from '../launch/versions.ts';

// A project may put its own, older Node first on PATH. Nothing that needs a newer one is loaded before this check.
if (isAtLeast(process.versions.node, OLDEST.node)) void import('./start.ts');
else void import('../launch/newer-node.ts').then(({ restartOnNewerNode }) => restartOnNewerNode());
