# Some lines of a file, found where it lies. `lines.py` sets these, and reads the answer:
#
#   $path  $offset (negative from the end)  $count  $most_bytes  $is_compressed  $is_counted
#
# It prints a line with the file's number of lines, if they are counted, and then the lines.

export LC_ALL=C
true <"$path" || exit 1

total=
if [ -n "$is_counted" ] && [ -n "$is_compressed" ]; then
  total=$(gzip -dc <"$path" | sed -n '$=')
  total=${total:-0}
elif [ -n "$is_counted" ]; then
  total=$(($(wc -l <"$path")))
  [ -z "$(tail -c 1 <"$path" | tr '\0' x)" ] || total=$((total + 1))
fi
echo "$total"

# A log may grow meanwhile, so lines that are counted are found from the start.
case $offset,$total in
  -*,) start=${offset#-} ;;
  -*) start=+$((total + offset < 0 ? 1 : total + offset + 1)) ;;
  *) start=+$offset ;;
esac
if [ -n "$is_compressed" ]; then gzip -dc | tail -n "$start"; else tail -n "$start"; fi <"$path" |
  head -n "$count" | head -c "$most_bytes"
