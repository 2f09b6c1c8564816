// Checks the built web app, with its libraries, against the oldest browsers that it supports. oxlint lints the source.
import support from '@mdn/browser-compat-data' with { type: 'json' }
import compat from 'eslint-plugin-compat'
import esx from 'eslint-plugin-es-x'
import OLDEST from './apps/web/oldest-browsers.json' with { type: 'json' }

/** In apps/web/src/polyfills.ts. */
const POLYFILLED = {
  statics: ['AbortSignal.timeout', 'URL.canParse', 'URL.parse'],
  rules: /groupby|withresolvers|array-prototype-(tosorted|toreversed|tospliced|with)$/,
}
/** Every caller checks that these exist. */
const OPTIONAL = {
  apis: ['navigator.wakeLock', 'navigator.connection', 'navigator.userAgentData'],
  rules: /uint8array-.*(hex|base64)$/,
}
/** The oldest browsers have these, though they are newer than ES2022. */
const SUPPORTED = /findlast/
/** Without types, these match any `map` or `resize`. The type checker keeps them out of our own code. */
const AMBIGUOUS = /iterator-prototype|resizable-and-growable/

const isSupported = ({ __compat }) =>
  Object.entries(OLDEST).every(([browser, version]) => {
    const [{ version_added: since }] = [__compat.support[browser]].flat()
    return since && parseFloat(since.replace('≤', '')) <= version
  })

// eslint-plugin-compat does not look at the static methods of web APIs.
const lackingStatics = Object.entries(support.api).flatMap(([object, members]) =>
  Object.entries(members)
    .filter(([name, feature]) => name.endsWith('_static') && !isSupported(feature))
    .map(([name]) => ({ object, property: name.replace('_static', '') }))
    .filter(({ property }) => !POLYFILLED.statics.includes(`${object}.${property}`)),
)

const syntaxAndBuiltIns = Object.entries(esx.configs['flat/restrict-to-es2022'].rules).filter(
  ([rule]) => ![POLYFILLED.rules, OPTIONAL.rules, SUPPORTED, AMBIGUOUS].some((skipped) => skipped.test(rule)),
)

export default [
  {
    files: ['apps/web/dist/assets/*.js'],
    languageOptions: { ecmaVersion: 2022 },
    linterOptions: { noInlineConfig: true },
    plugins: { compat, 'es-x': esx },
    settings: {
      browsers: Object.entries(OLDEST).map((browser) => browser.join(' ')),
      polyfills: [...OPTIONAL.apis, 'Array.toSpliced', 'Array.with'],
      'es-x': { aggressive: true },
    },
    rules: {
      'compat/compat': 'error',
      'no-restricted-properties': ['error', ...lackingStatics],
      // A style sheet skips a selector that it does not know, but a query throws.
      'no-restricted-syntax': ['error', 'TemplateElement[value.raw=/:has\\(/]', 'Literal[value=/:has\\(/]'],
      ...Object.fromEntries(syntaxAndBuiltIns),
    },
  },
  { files: ['apps/web/dist/browser-check.js'], languageOptions: { ecmaVersion: 5, sourceType: 'script' } },
]
