/** The ledger, the journal and the home. */
export const STORAGE = {
  ledger_locked: [
    'The ledger {path} is locked by another program ({cause}).',
    '账本 {path} 被其他程序锁定，请关闭该程序（{cause}）。',
  ],
  ledger_damaged: [
    'The ledger {path} is damaged. Run "wiremeter doctor --repair" to save what it still holds ({cause}).',
    '账本 {path} 已损坏，请运行“wiremeter doctor --repair”保存其中剩余的记录（{cause}）。',
  ],
  ledger_newer: [
    'The ledger {path} was written by a newer wiremeter and is left untouched. Update wiremeter ({cause}).',
    '账本 {path} 由更新版本的 wiremeter 写入，未作改动。请更新 wiremeter（{cause}）。',
  ],
  ledger_disk_full: [
    'The ledger {path} cannot grow, because the disk is full ({cause}).',
    '磁盘已满，账本 {path} 无法写入，请释放空间（{cause}）。',
  ],
  ledger_unreachable: ['The ledger {path} cannot be reached ({cause}).', '无法连接账本 {path}（{cause}）。'],
  ledger_unwritable: [
    'The ledger {path} cannot be written. Check the permissions of its folder ({cause}).',
    '账本 {path} 无法写入，请检查其目录的权限（{cause}）。',
  ],
  ledger_vanished: [
    'The ledger {path} was found missing or empty on {date}, so earlier records are not in these figures. Import your last export, then run "wiremeter doctor --repair" to end this warning.',
    '{date} 发现账本 {path} 丢失或为空，这些数据不含此前的记录。请导入最近的导出文件，再运行“wiremeter doctor --repair”消除此警告。',
  ],
  ledger_behind: ['{reason} The newest requests may be missing.', '{reason}最新的请求可能未计入。'],
  ledger_silent: [
    'The ledger does not answer. Figures count from memory until it does.',
    '账本没有响应，在它恢复之前按内存中的数据计算。',
  ],
  journal_unwritable: [
    "The journal cannot be written ({cause}). Free some space, or check the folder's permissions.",
    '记录无法写入磁盘（{cause}）。请释放空间，或检查目录权限。',
  ],
  records_dropped: [
    'Records were lost: the disk took none, and the memory for them was full.',
    '部分记录已丢失：磁盘无法写入，内存也已用满。',
  ],
  secret_unwritable: [
    "The token or the salt cannot be stored ({cause}). Check the home's permissions.",
    '令牌或盐值无法保存（{cause}）。请检查主目录的权限。',
  ],
  log_skipped: ['Not imported: {cause}.', '未导入：{cause}。'],
  ambiguous_project: [
    'Several folders are named "{name}". Give the path of one: {choices}',
    '有多个文件夹名为“{name}”，请给出其中一个的路径：{choices}',
  ],
  ambiguous_session: [
    'Several members have a session of this name. Add member=NAME.',
    '多位成员都有同名会话，请先选择成员。',
  ],
} as const
