# A file that is bind-mounted elsewhere, as into a container, is held there by its inode. A new file renamed
# over it would never be seen there. Linux lists each process's mounts; other systems tell us nothing.

# Mount ids are unique, so the first one shows whether a list has been read already. A mount's source is a
# path from the top of its file system, which our own mounts turn into a path that we can use.
mount_sources='
BEGIN {
  for (i = 1; i < ARGC; i++) {
    list = ARGV[i]
    for (line = 1; (getline <list) > 0 && (line > 1 || !seen[$1]++); line++) {
      if (i == 1) { ours++; device[ours] = $3; top[ours] = ($4 == "/" ? "" : $4); place[ours] = $5 }
      if ($4 != "/") sources[$3 " " $4] = 1
    }
    close(list)
  }
  for (source in sources) for (i = 1; i <= ours; i++) {
    start = device[i] " " top[i]
    if (index(source "/", start "/") == 1) print place[i] substr(source, length(start) + 1)
  }
}'

# mounted_files [NAME] prints the inode numbers of such files. With NAME, no other file is touched.
mounted_files() {
  [ -r /proc/self/mountinfo ] || return 0
  awk "$mount_sources" /proc/self/mountinfo /proc/[0-9]*/mountinfo | while read -r source; do
    case $source in *\\*) source=$(printf '%b.' "$(printf %s "$source" | sed 's/\\/\\0/g')") source=${source%.} ;; esac
    case $source in *"${1:+/$1}") [ ! -f "$source" ] || ls -di "$source" | sed -n '1s/^ *\([0-9]*\).*/\1/p' ;; esac
  done
} 2>/dev/null
