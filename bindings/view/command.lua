-- `clune view`: its arguments, and the list of demos.
local Source = require "clune.view.source"
local check = require "clune.view.check"
local failure = require "clune.view.failure"

local usage = [[
usage: clune view DEMO [--set NAME=VALUE]... [--view X,Y,ZOOM] [--size WxH] [--theme NAME]
                       [--out FILE] [--frames N] [--stats]

  DEMO              a Lua file that returns a description, or the name of a shipped demo
  --set NAME=VALUE  start a parameter at this value; a point is set as c=-0.8,0.156
  --view X,Y,ZOOM   start with this view, as the key P prints it
  --size WxH        the size of the picture
  --theme NAME      dark or light, for plots
  --out FILE.png    save the last frame instead of opening a window; with %04d in the name, each
  --out FILE.mp4    save all frames as a video, through ffmpeg; also .webm and .gif
  --frames N        draw this many frames, then stop
  --stats           print the frame count, the frame rate and the counters at the end
]]

---A demo's first line says what it is.
local function list_demos()
  local names = Source.shipped()
  io.write(usage, #names > 0 and "\nShipped demos:\n" or "\nThe demos are not installed.\n")
  for _, name in ipairs(names) do
    local file <close> = io.open(Source.shipped_path(name))
    io.write(
      ("  %-12s%s\n"):format(name, (file and file:read("l") or ""):match("^%-%-%s*(.*)") or "")
    )
  end
end

-- Each takes the option's text, and returns what that should have been if it is wrong.
local readers = {}

function readers.set(options, text)
  local name, value = text:match("^([^=]+)=(.*)$")
  if not name then return "NAME=VALUE" end
  options.set[name] = value
end

function readers.size(options, text)
  local width, height = text:match("^(%d+)[xX](%d+)$")
  width, height =
    check.to_count(tonumber(width or ""), 16384), check.to_count(tonumber(height or ""), 16384)
  if not (width and height) then return "WIDTHxHEIGHT, each from 1 to 16384" end
  options.size = { width, height }
end

function readers.view(options, text)
  local x, y, zoom = text:match("^([^,]+),([^,]+),([^,]+)$")
  options.view = { tonumber(x or ""), tonumber(y or ""), (tonumber(zoom or "")) }
  if not (check.is_numbers(options.view, 3) and options.view[3] > 0) then
    return "X,Y,ZOOM with a zoom above 0"
  end
end

function readers.theme(options, text)
  options.theme = text
  if text ~= "dark" and text ~= "light" then return "dark or light" end
end

function readers.out(options, text) options.out = text end

function readers.frames(options, text)
  options.frames = check.to_count(tonumber(text), math.maxinteger)
  if not options.frames then return "a whole number from 1 up" end
end

local flags = { "--set", "--view", "--size", "--theme", "--out", "--frames", "--stats", "--help" }

---@param arguments string[]
---@return table? # the options, with the demo at 1; nil if help is wanted, or on a mistake
---@return string? # the mistake
local function parse(arguments)
  local options, at = { set = {} }, 1
  while arguments[at] do
    local word = arguments[at]
    local name, text = word:match("^%-%-([^=]+)=(.*)$")
    name = name or word:match("^%-%-(.+)$")
    if word == "--help" or word == "-h" then
      return nil
    elseif word == "--stats" then
      options.stats = true
    elseif readers[name] then
      if not text then
        at, text = at + 1, arguments[at + 1]
      end
      if not text then return nil, ("--%s needs a value"):format(name) end
      local wanted = readers[name](options, text)
      if wanted then return nil, ("--%s needs %s, got '%s'"):format(name, wanted, text) end
    elseif word:find("^%-") then
      return nil, ("no option is named '%s'; %s"):format(word, check.suggestion(word, flags))
    elseif options[1] then
      return nil, ("one demo at a time: got '%s' and '%s'"):format(options[1], word)
    else
      options[1] = word
    end
    at = at + 1
  end
  if at > 1 and not options[1] then
    return nil, "name a demo; `clune view` lists the shipped ones"
  end
  return options[1] and options
end

---@param run fun(demo: string, options: table)
---@param arguments string[]
---@return integer
return function(run, arguments)
  local options, mistake = parse(arguments)
  if mistake then
    io.stderr:write("clune view: ", mistake, "\n")
    return 2
  elseif not options then
    list_demos()
    return 0
  end
  local demo = table.remove(options, 1)
  local problem = failure.of(run, demo, options)
  if not problem then return 0 end
  if failure.is_interrupt(problem) then return 130 end
  io.stderr:write("clune view: ", (failure.text(problem):gsub("^view: ", "")), "\n")
  return 1
end
