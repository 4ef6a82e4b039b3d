// The linter's rule for imports: a file may import its own layer and the layers that are listed for it, and nothing else.
import { dirname, relative, resolve, sep } from 'node:path'
import { fileURLToPath } from 'node:url'

/** Data flows one way, so each may import those before it. */
const PROXY = [
  'base',
  'contract',
  'pricing',
  'home',
  'wire/protocols',
  'wire/prompt',
  'wire/clients',
  'wire/relay',
  'wire/meter',
  'wire/gateway',
  'ledger',
  'imports',
  'reports',
  'sync',
  'budgets',
  'insight',
  'metrics',
  'api',
  'team',
  'app',
  'cli',
].map((name) => `proxy/${name}/`)

const MAY_IMPORT = new Map([
  ...PROXY.map((layer, index) => [layer, PROXY.slice(0, index + 1)]),
  ...['plugin/host/', 'plugin/views/'].map((half) => [half, [half, 'proxy/base/', 'proxy/contract/']]),
])

const root = fileURLToPath(new URL('..', import.meta.url))
const layerOf = (path) =>
  [...MAY_IMPORT.keys()].find((layer) => relative(root, path).replaceAll(sep, '/').startsWith(layer))

const oneWay = {
  create(context) {
    const own = layerOf(context.filename)
    const check = ({ source }) => {
      if (!source?.value?.startsWith('.') || !own) return
      if (!MAY_IMPORT.get(own).includes(layerOf(resolve(dirname(context.filename), source.value))))
        context.report({ node: source, message: `${own} may not import this. See ARCHITECTURE.md.` })
    }
    return {
      Program: (node) =>
        own || context.report({ node, message: 'This file is in no layer. See scripts/layers.mjs.' }),
      ImportDeclaration: check,
      ImportExpression: check,
      TSImportType: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
    }
  },
}

export default { meta: { name: 'layers' }, rules: { 'one-way': oneWay } }
