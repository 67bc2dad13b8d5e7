# A simulated Android notebook with 8 planted faults, on a stand-in device. It needs no SDK.
package: org.guisweep.notes
stand_in: true
version: "1"
coverage: [activities]
pause_seconds: 0
wait_seconds: 0.5
offline_seconds: 5
planted:
  search_quote: SQLiteException
  minutes_not_a_number: NumberFormatException
  restore_from_empty_bin: IndexOutOfBoundsException
  turn_while_cropping: bitmap is null
  merge_on_import: ConcurrentModificationException
  leave_shared_folder: no owner is left
  reduce_noise: SIGSEGV
  verify_archive: ANR in BackupActivity
