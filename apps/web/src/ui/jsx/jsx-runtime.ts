import * as react from 'react/jsx-runtime'
import { wrapText } from './wrap-text.ts'

export { Fragment } from 'react/jsx-runtime'
export const jsx: typeof react.jsx = (type, props, key) => react.jsx(type, wrapText(type, props), key)
export const jsxs: typeof react.jsxs = (type, props, key) => react.jsxs(type, wrapText(type, props), key)
