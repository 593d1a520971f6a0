/** Python environments, for the programs that read our exports and those that we are measured against. */
import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { execa } from 'execa'
import { cached } from './cache.mjs'

const nameOf = (packages) =>
  `python-${createHash('sha256').update(packages.join()).digest('hex').slice(0, 12)}`

/** The path of a Python that has `packages` from PyPI, on top of those that `base` has. */
export async function pythonWith(packages, base = 'python3') {
  const folder = await cached(nameOf(packages), async (venv) => {
    console.error(`Installing ${packages.join(', ')} into .cache/`)
    await execa(base, ['-m', 'venv', '--system-site-packages', venv])
    await execa(join(venv, 'bin/python'), ['-m', 'pip', 'install', '--no-compile', ...packages])
  })
  return join(folder, 'bin/python')
}

/** The path of a Python with PyTorch for the CPU. PyPI's build for Linux brings gigabytes of CUDA. */
export async function pythonWithTorch() {
  const packages = ['python=3.12', 'pip', 'pytorch-cpu=2.10', 'torchvision', 'torchaudio']
  const folder = await cached(nameOf(packages), async (prefix) => {
    console.error('Installing PyTorch from conda-forge into .cache/, with micromamba')
    await execa('micromamba', ['create', '-y', '-p', join(prefix, 'env'), '-c', 'conda-forge', ...packages])
  })
  return join(folder, 'env/bin/python')
}
