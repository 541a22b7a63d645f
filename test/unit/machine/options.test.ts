import { expect } from 'chai';
import { agentsFrom, commandLine } from '../../../lib/cli/options.ts';

const machines = (options) => agentsFrom({ provider: 'machine', ...options }).map(({ machine }) => machine);

describe('the flags of a machine', () => {
  it('give the command of a shell there, and no reference unless one is named', () => {
    expect(machines({ ssh: '-oProxyCommand=x' })).to.deep.equal([['ssh', '-T', '--', '-oProxyCommand=x', 'sh']]);
    expect(machines({ exec: "docker exec -i 'my node'" })).to.deep.equal([['docker', 'exec', '-i', 'my node', 'sh']]);
    expect(machines({ exec: 'ssh host sudo /bin/bash' })).to.deep.equal([['ssh', 'host', 'sudo', '/bin/bash']]);
    expect(machines({ local: true, reference: 'exec:./old' })).to.deep.equal([['sh'], ['./old', 'sh']]);
  });

  it('never come to mean this machine by accident', () => {
    for (const options of [{}, { ssh: '' }, { exec: '' }, { exec: ' ' }, { ssh: 'a', local: true }])
      expect(() => machines(options), JSON.stringify(options)).to.throw(/--ssh|--exec/);
    for (const reference of ['ssh:', 'exec:', '1.34.3', ''])
      expect(() => machines({ ssh: 'a', reference }), reference).to.throw();
  });

  it('never let another agent pass for the machine', () => {
    expect(() => agentsFrom({ provider: 'auto', ssh: 'a' })).to.throw('Add --provider machine');
    expect(() => machines({ ssh: 'a', kubelet: '1.31.4', keep: true })).to.throw('Leave out --kubelet, --keep');
  });

  it('keep a command, which may hold a password, out of the reports', () => {
    const options = { exec: 'sshpass -p hunter2 ssh a', reference: 'exec:sshpass -p hunter2 ssh b', disposable: true };
    expect(commandLine(['run'], 'machine', options)).to.equal(
      'podproof run --provider machine --exec COMMAND --reference exec:COMMAND --disposable',
    );
  });
});
