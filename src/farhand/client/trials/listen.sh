# Answers HTTP requests on the loopback with $word, for as long as its folder lasts. Prints its port, or `none`
# if the server has no program for that. The caller also sets $python, and $port to one that is likely free.

echo "$word" >index.html

in_python='import socket
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
while True: peer, _ = listener.accept(); peer.recv(4096) and peer.sendall(open("index.html", "rb").read()); peer.close()'

in_perl='$| = 1;
$listener = IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 5) or die "$!\n";
print $listener->sockport, "\n";
while ($peer = $listener->accept) { print $peer `cat index.html` if sysread $peer, $_, 4096; close $peer }'

if [ -n "$python" ]; then
  "$python" -ISBc "$in_python" &
elif perl -MIO::Socket::INET -e 1 2>/dev/null; then
  perl -MIO::Socket::INET -e "$in_perl" &
elif httpd --help 2>&1 | grep -q BusyBox; then
  httpd -f -c /dev/null -p "127.0.0.1:$port" &
  sleep 1
  kill -0 $! || exit
  echo "$port"
else
  echo none
  exit
fi
while kill -0 $!; do
  [ -d "$PWD" ] || kill $!
  sleep 1
done
