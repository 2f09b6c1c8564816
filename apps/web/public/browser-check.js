// Runs before the app, in ES5, so that a browser which cannot even parse the app is told what to do.
;(function () {
  /** The smallest module with a SIMD instruction: one function that returns `i8x16.splat(0)`. */
  // prettier-ignore
  var SIMD_PROBE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11]

  /** This also fails in a browser that does not know 'wasm-unsafe-eval', by which the page's policy allows it. */
  function hasSimd() {
    try {
      return Boolean(new WebAssembly.Module(new Uint8Array(SIMD_PROBE)))
      // oxlint-disable-next-line no-unused-vars -- ES5 has no `catch` without a name.
    } catch (_) {
      return false
    }
  }

  function hasModuleWorkers() {
    // Only a browser that has them reads `type`. Throwing there keeps the worker from starting.
    var options = {
      get type() {
        throw options
      },
    }
    try {
      new Worker('', options).terminate()
      return false
    } catch (thrown) {
      return thrown === options
    }
  }

  var lacking = !hasSimd() ? 'WebAssembly SIMD' : !hasModuleWorkers() ? 'module workers' : ''
  if (!lacking) return
  document.getElementById('lacking').textContent = lacking
  document.getElementById('old-browser').removeAttribute('hidden')
})()
