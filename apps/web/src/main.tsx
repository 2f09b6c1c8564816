import './polyfills.ts'
// The shared styles come first, so that a feature's own styles win over them.
import './styles/base.css'
import './styles/controls.css'
import './styles/pages.css'
import './styles/meeting.css'
import './styles/stage.css'
import './styles/roster.css'
import './styles/panels.css'
import './styles/sound.css'
import { linesFeature } from './features/lines/index.ts'
import { pollsFeature } from './features/polls/index.ts'
import { pageLanguage } from './i18n/language.ts'
import { App } from './state/app.ts'
import { guardClicks } from './ui/click-guard.ts'
import { mount } from './ui/mount.tsx'

const features = [linesFeature, pollsFeature]

// public/browser-check.js has shown that element if this browser is too old.
if (document.getElementById('old-browser')!.hidden) {
  pageLanguage.start()
  guardClicks()
  mount(new App(features), features)
}
