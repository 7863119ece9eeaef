"""Twins for the rules about the commands that a plugin runs."""

from faulty import after_install, command, hook, on_unix, on_windows, package

FAULTY = {}
SOUND = {}

FAULTY["unquoted-path"] = {
    "the SDK's folder": ("hooks/post_install.lua:3", command('"chmod +x " .. path')),
    "the home folder": ("hooks/post_install.lua:3", command('"echo x > " .. os.getenv("HOME")')),
    "single quotes on Windows": ("hooks/post_install.lua:3", command('"mkdir \'" .. path .. "\'"')),
    "as the program": (
        "hooks/post_install.lua:3",
        hook("PostInstall", 'local f = ctx.rootPath .. "/x" if io.open(f) then io.popen(f) end'),
    ),
    "in bash's script": ("hooks/post_install.lua:3", on_unix("""os.execute("bash -lc 'cd " .. dir .. " && make'")""")),
    "as an unquoted argument of sh's script": (
        "hooks/post_install.lua:3",
        on_unix("""os.execute([[sh -c 'cd $1' sh "]] .. dir .. '"')"""),
    ),
    "in a script behind env": (
        "hooks/post_install.lua:3",
        on_unix("""os.execute('env A=1 /bin/sh -e -c "ls ' .. dir .. '"')"""),
    ),
    "in eval": ("hooks/post_install.lua:3", on_unix("""os.execute('eval "ls ' .. dir .. '"')""")),
    "in a command substitution": ("hooks/post_install.lua:3", on_unix("""os.execute('echo "$(ls ' .. dir .. ')"')""")),
    "in a script that is joined from pieces": (
        "hooks/post_install.lua:3",
        on_unix("""os.execute("sh -c " .. "'" .. "ls " .. dir .. "'")"""),
    ),
    "after a command has failed": (
        "hooks/post_install.lua:3",
        on_unix('if os.execute("make") ~= 0 then os.execute("rm -r " .. dir) end'),
    ),
    "in a loop over a command's lines": (
        "hooks/post_install.lua:3",
        on_unix('for name in io.popen("ls"):lines() do os.execute("strip " .. dir .. "/" .. name) end'),
    ),
    "when a command's output matches": (
        "hooks/post_install.lua:3",
        on_unix("""if io.popen("ls *.jdk"):read("*a"):find("%.jdk") then os.execute("ls " .. dir) end"""),
    ),
    "when a command answers yes": (
        "hooks/post_install.lua:3",
        on_unix('if io.popen("test -f x && echo yes"):read("*l") == "yes" then os.execute("ls " .. dir) end'),
    ),
    "after a download and its unpacking": (
        "hooks/post_install.lua:4",
        on_unix("""local zip = dir .. "/a.zip" assert(not require("http").download_file({ url = up.url .. "/demo-a.zip" }, zip))
                assert(not require("vfox.archiver").decompress(zip, dir)) os.execute("ls " .. dir)"""),
    ),
    "in PowerShell's script": (
        "hooks/post_install.lua:3",
        on_windows("""os.execute('powershell -NoProfile -Command "Expand-Archive ' .. dir .. '"')"""),
    ),
    "in quotes that PowerShell strips": (
        "hooks/post_install.lua:3",
        on_windows("""os.execute('powershell -Command Remove-Item "' .. dir .. '"')"""),
    ),
    "in quotes that cmd.exe strips": (
        "hooks/post_install.lua:3",
        on_windows("""os.execute('cmd /c "mkdir ' .. dir .. '"')"""),
    ),
    "in the script of $SHELL": (
        "hooks/post_install.lua:3",
        on_unix("""os.execute('${SHELL:-sh} -c "cd ' .. dir .. '"')"""),
    ),
    "in a shell's here-document": (
        "hooks/post_install.lua:3",
        on_unix('os.execute("bash <<EOF\\ncd " .. dir .. "\\nEOF")'),
    ),
    "when the output matches a pattern with digits": (
        "hooks/post_install.lua:3",
        on_unix('if io.popen("file demo"):read("*a"):find("ELF %d+") then os.execute("strip " .. dir) end'),
    ),
    "after the second command has failed": (
        "hooks/post_install.lua:4",
        on_unix('assert(os.execute("cmake") == 0)\nif os.execute("make") ~= 0 then os.execute("rm -r " .. dir) end'),
    ),
}
SOUND["unquoted-path"] = {
    "quoted before a wildcard": command('"chmod +x \\"" .. path .. "\\"/*"'),
    "in echo's text": command('"echo " .. path'),
    "single quotes in sh's script": on_unix("""os.execute('sh -c "cd \\'' .. dir .. '\\' && make"')"""),
    "escaped quotes in bash's script": on_unix("""os.execute('bash -c "cd \\\\"' .. dir .. '\\\\""')"""),
    "a variable and a substitution in quotes": on_unix(
        """os.execute('D="' .. dir .. '"; ls "$D" "$(dirname "' .. dir .. '")"')"""
    ),
    "escaped spaces": on_unix("""os.execute("ls " .. dir:gsub(" ", "\\\\ "))"""),
    "a here-document and a comment": on_unix("""os.execute("cat <<EOF\\nprefix=" .. dir .. "\\nEOF\\n# in " .. dir)"""),
    "quoted by %q": on_unix("""os.execute(("sh %q --prefix=%q"):format(dir .. "/install.sh", dir))"""),
    "single quotes in PowerShell's script": on_windows(
        """os.execute('powershell -Command "Expand-Archive \\'' .. dir .. '\\'"')"""
    ),
    "escaped quotes in PowerShell's script": on_windows(
        """os.execute('powershell -Command "& { Remove-Item \\\\"' .. dir .. '\\\\" }"')"""
    ),
    "the arguments of powershell -File": on_windows(
        """os.execute('powershell -File "' .. dir .. '/a.ps1" "' .. dir .. '"')"""
    ),
    "an outer pair of quotes for cmd.exe": on_windows("""os.execute('""' .. dir .. '/a.exe" /D "' .. dir .. '""')"""),
    "cmd.exe /s with an outer pair": on_windows("""os.execute('cmd.exe /d /s /c ""' .. dir .. '/a.exe" --init"')"""),
    "a quoted program, and cd /d": on_windows(
        """os.execute('cmd /c "' .. dir .. '/a.exe" --init') os.execute("cd /d " .. dir)"""
    ),
    "inner quotes in cmd.exe's script": on_windows(
        """os.execute('cmd /c "cd /d "' .. dir .. '" && copy a "' .. dir .. '""')"""
    ),
    "%ComSpec% with an outer pair": on_windows("""os.execute('%ComSpec% /s /c "copy a "' .. dir .. '""')"""),
}

FAULTY["unix-command"] = {
    "rm after cd": ("hooks/post_install.lua:3", after_install("""os.execute('cd "' .. dir .. '" && rm -rf docs')""")),
    "ln": ("hooks/post_install.lua:3", after_install("""os.execute('ln -s a "' .. dir .. '/b"')""")),
    "grep in a pipe": ("hooks/post_install.lua:3", after_install('io.popen("demo --version | grep demo"):close()')),
    "/dev/null": ("hooks/post_install.lua:3", after_install('os.execute("demo init >/dev/null")')),
    "sh": ("hooks/post_install.lua:3", after_install('os.execute("sh install.sh")')),
    "chmod if a file exists": (
        "hooks/post_install.lua:3",
        after_install("""if io.open(dir .. "/demo") then os.execute('chmod 755 "' .. dir .. '/demo"') end"""),
    ),
    "rm in PreUninstall": (
        "hooks/pre_uninstall.lua:3",
        hook("PreUninstall", """os.execute('rm -r "' .. ctx.main.path .. '/cache"')"""),
    ),
    "true after a failure": ("hooks/post_install.lua:3", after_install('os.execute("demo init || true")')),
    "sh's if": ("hooks/post_install.lua:3", after_install('os.execute("if [ -d a ]; then demo; fi")')),
}
SOUND["unix-command"] = {
    "behind a test of package.config": after_install(
        'if package.config:sub(1, 1) == "/" then os.execute("chmod +x a") end'
    ),
    "behind a test of the variable OS": after_install(
        'if os.getenv("OS") ~= "Windows_NT" then os.execute("chmod +x a") end'
    ),
    "only Linux is declared": after_install('os.execute("chmod +x a")')
    | {"vfox-sdk.toml": 'platforms = ["linux/amd64"]'},
    "Windows is refused": after_install('os.execute("chmod +x a")')
    | package(before='assert(RUNTIME.osType ~= "windows", "no")'),
    "in the scripts of PowerShell and bash": on_windows(
        """os.execute('powershell -Command "rm a; ls | cat"') os.execute('bash -c "chmod +x a"')"""
    ),
    "programs that Windows has": on_windows(
        """os.execute("tar -xf a.zip && mkdir b && curl.exe -O c && find /i \\"a\\" d && echo rm >nul")"""
    ),
    "a fallback in the same line": after_install('os.execute("cp a b || copy a b")'),
    "a fallback in the next command": after_install('if os.execute("cp a b") ~= 0 then\nos.execute("copy a b") end'),
    "after asking where it is": after_install('if os.execute("where chmod") == 0 then os.execute("chmod +x a") end'),
}
