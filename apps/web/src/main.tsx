import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { App } from './state/app.ts'
import './styles/base.css'
import './styles/controls.css'
import './styles/pages.css'
import './styles/meeting.css'
import './styles/roster.css'
import './styles/panels.css'
import './styles/polls.css'
import './styles/sound.css'
import { Screens } from './ui/Screens.tsx'

const app = new App()
createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <Screens app={app} />
  </StrictMode>,
)
