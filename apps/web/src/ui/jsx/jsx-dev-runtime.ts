import * as react from 'react/jsx-dev-runtime'
import { wrapText } from './wrap-text.ts'

export { Fragment } from 'react/jsx-dev-runtime'
export const jsxDEV: typeof react.jsxDEV = (type, props, key, isStatic, ...source) => {
  const wrapped = wrapText(type, props) as { children?: unknown }
  return react.jsxDEV(type, wrapped, key, isStatic && Array.isArray(wrapped.children), ...source)
}
