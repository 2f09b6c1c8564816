import { LocalWorkshop } from '@sotto/client/voice'
import { expose } from 'comlink'

expose(new LocalWorkshop())
