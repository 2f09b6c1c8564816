import { App } from './state/app.ts'
import { migratePins } from './features/lines/pins.ts'
import './styles/base.css'
import './styles/controls.css'
import './styles/pages.css'
import './styles/meeting.css'
import './styles/roster.css'
import './styles/panels.css'
import './features/polls/polls.css'
import './styles/sound.css'
import { guardClicks } from './ui/click-guard.ts'
import { mount } from './ui/mount.tsx'

migratePins()
guardClicks()
mount(new App())
