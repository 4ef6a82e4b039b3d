import type { RowKind } from '../part-kinds.ts'
import type { ProfileRow } from '../profile.ts'
import type { Language } from './index.ts'

export const KIND_NAMES: Record<Language, Record<RowKind, string>> = {
  en: {
    system: 'System prompt',
    tool_definition: 'Tool definitions',
    user: 'User messages',
    assistant: 'Answers',
    reasoning: 'Reasoning',
    tool_call: 'Tool calls',
    tool_result: 'Tool results',
    media: 'Images and files',
    template: 'Prompt template',
    use: 'Search and fetch fees',
    unknown: 'Not split',
  },
  zh: {
    system: '系统提示词',
    tool_definition: '工具定义',
    user: '用户消息',
    assistant: '回答',
    reasoning: '推理',
    tool_call: '工具调用',
    tool_result: '工具结果',
    media: '图片和文件',
    template: '提示词模板',
    use: '搜索和抓取费',
    unknown: '未拆分',
  },
}

/** "Tool results: read" */
export function partName({ kind, name }: Pick<ProfileRow, 'kind' | 'name'>, language: Language): string {
  return KIND_NAMES[language][kind] + (name === null ? '' : `${language === 'zh' ? '：' : ': '}${name}`)
}
