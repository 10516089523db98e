# shellcheck shell=bash
# A real Gitea on a free loopback port, for a check to source. It needs $TOOLS, micromamba, curl, jq and python3.
#
#   gitea_user NAME            makes a user, and prints a token with every scope
#   api METHOD PATH [JSON]     asks under /api/v1 with $API_TOKEN, prints the reply, and fails on a refusal
#   gitea_remote OWNER/REPO    prints the URL with which $API_TOKEN can push there
#   gitea_stop, gitea_start    an outage; the port and the data stay
#
# It sets GITEA_HOST (address and port), GITEA_URL, and API_TOKEN to the token of the user `owner`. $GITEA_INI, if set,
# is added to the configuration. The server is removed on exit; a script with its own EXIT trap calls gitea_remove there.

gitea_tools=$(tests/interop/support/tools.sh gitea)/conda

gitea_home=$(mktemp -d)
gitea_pid=
trap gitea_remove EXIT

gitea_stop() {
    [ -n "$gitea_pid" ] || return 0
    kill "$gitea_pid" 2>/dev/null || true
    wait "$gitea_pid" 2>/dev/null || true
    gitea_pid=
}

gitea_remove() {
    gitea_stop
    rm -rf "$gitea_home"
}

gitea_start() {
    "${gitea_command[@]}" web >>"$gitea_home/log" 2>&1 &
    gitea_pid=$!
    for _ in $(seq 600); do
        curl -fs --noproxy '*' -o /dev/null "$GITEA_URL/api/healthz" && return
        kill -0 "$gitea_pid" 2>/dev/null || break
        sleep 0.1
    done
    echo "Gitea did not start:" >&2
    tail -n 30 "$gitea_home/log" >&2
    return 1
}

gitea_user() {
    "${gitea_command[@]}" admin user create --username "$1" --email "$1@example.com" --random-password \
        --must-change-password=false --access-token | sed -n 's/^Access token was successfully created\.* *//p' | grep .
}

api() {
    local reply
    if ! reply=$(curl -sS --noproxy '*' --fail-with-body -X "$1" -H "Authorization: token $API_TOKEN" \
        ${3:+--json "$3"} "$GITEA_URL/api/v1$2"); then
        echo "$1 $2: $reply" >&2
        return 1
    fi
    printf '%s\n' "$reply"
}

gitea_remote() { echo "http://git:$API_TOKEN@$GITEA_HOST/$1.git"; }

GITEA_HOST=127.0.0.1:$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
GITEA_URL=http://$GITEA_HOST

# Gitea will not run as root, and another user may not be able to reach $TOOLS.
cp "$gitea_tools/bin/gitea" "$gitea_home/gitea"
gitea_command=(env -i -C "$gitea_home" "HOME=$gitea_home" PATH=/usr/bin:/bin "$gitea_home/gitea" -w "$gitea_home" -c "$gitea_home/app.ini")
gitea_account=$(id -un)
if [ "$gitea_account" = root ]; then
    gitea_account=nobody
    gitea_command=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "${gitea_command[@]}")
fi
cat >"$gitea_home/app.ini" <<END
RUN_USER = $gitea_account
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${GITEA_HOST#*:}
ROOT_URL = $GITEA_URL/
DISABLE_SSH = true
OFFLINE_MODE = true
GRACEFUL_HAMMER_TIME = 0s
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[repository]
DEFAULT_BRANCH = main
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
${GITEA_INI:-}
END
chown -R "$gitea_account" "$gitea_home"
"${gitea_command[@]}" migrate >>"$gitea_home/log" 2>&1 || { cat "$gitea_home/log" >&2 && exit 1; }
API_TOKEN=$(gitea_user owner)
gitea_start
