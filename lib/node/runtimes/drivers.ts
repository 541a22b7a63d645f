import { containerdTools } from './containerd.ts';
import { criOTools } from './cri-o.ts';
import { dockerTools } from './docker.ts';

export const DRIVERS = { containerd: containerdTools, 'cri-o': criOTools, docker: dockerTools };
