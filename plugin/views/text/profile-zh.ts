import type { profileEn } from './profile-en.ts'

export const profileZh: typeof profileEn = {
  title: '费用构成',
  hint: '每个部分的费用，是它每次发送时的计费之和。总额来自服务商的计数，拆分为估算。',
  estimated: '拆分为估算',
  total: '合计',
  server: (name) => `MCP 服务器 ${name}`,
  builtIn: '内置工具',
  unnamed: '未记名的工具',
  icicle: '按类别、服务器和工具的费用',
  icicleHint: '指向某个部分可查看数字，点按可展开。',
  advice: '改进建议',
  noAdvice: '没有值得改动的地方。',
  saves: {
    measured: (amount) => `可省 ${amount}`,
    projected: (amount) => `约可省 ${amount}`,
  },
  overlap: '各项节省互有重叠，不能相加。',
  fewer: '收起',
  chart: '每次请求',
  measure: '柱高',
  axes: { turn: '轮次', request: '请求' },
  request: (number) => `第 ${number} 次请求`,
  subagent: '子智能体',
  marks: { break: '缓存中断', compaction: '压缩', unknown: '未知' },
  cutOff: (count) => `有 ${count} 根柱超出了纵轴。`,
  omitted: (count) => `图中未包含最早的 ${count} 次请求。`,
}
