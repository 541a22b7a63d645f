import { expect } from 'chai';
import fc from 'fast-check';
import { requestOf } from '../../../lib/node/outpost/api-filter.ts';
import { SEEDED } from '../../fixtures/support.ts';

describe("a kubelet's request, in the words of RBAC", () => {
  for (const [method, url, verb, resource] of [
    ['GET', '/api/v1/nodes?fieldSelector=metadata.name%3Dnode&watch=true', 'watch', 'nodes'],
    ['GET', '/api/v1/pods?limit=500', 'list', 'pods'],
    ['POST', '/api/v1/nodes', 'create', 'nodes'],
    ['PATCH', '/api/v1/namespaces/a/pods/b/status', 'patch', 'pods/status'],
    ['PUT', '/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/node?timeout=10s', 'update', 'leases'],
    ['GET', '/api/v1/namespaces/a', 'get', 'namespaces'],
  ]) {
    it(`is ${verb} ${resource} for ${method} ${url}`, () => expect(requestOf(method, url)).to.eql({ verb, resource }));
  }

  it('does not depend on the names of the object and its namespace', () => {
    const name = fc.oneof(fc.constantFrom('namespaces', 'api', 'status', 'pods'), fc.stringMatching(/^[a-z][a-z0-9-]{0,9}$/));
    const property = fc.property(name, name, (namespace, claim) => {
      const request = requestOf('GET', `/api/v1/namespaces/${namespace}/persistentvolumeclaims/${claim}`);
      expect(request).to.eql({ verb: 'get', resource: 'persistentvolumeclaims' });
    });
    fc.assert(property, SEEDED);
  });
});
