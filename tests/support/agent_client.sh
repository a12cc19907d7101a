# The process of a scripted agent. It hands its call to the test, and says what the test tells it to.
# It is bash, since the suite starts it more than a thousand times.
exec 3<>"/dev/tcp/127.0.0.1/$1"
{
  printf '%s\0' $$ "$(pwd -P)"
  for name in $(compgen -e); do printf '%s=%s\0' "$name" "${!name}"; done
  printf '\0'
  command -p cat
  printf '\0'
} >&3
read -r code <&3 || exit 1
command -p cat <&3
exit "$code"
