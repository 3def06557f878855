-- Drawing a demo's frames into files, which needs no display.
local cl = require "clune"
local Video = require "clune.view.video"
local check = require "clune.view.check"
local system = require "clune.view.system"

local bar_cells, usual_video_seconds = 30, 5

---@param seconds number
---@return string
local function clock_text(seconds)
  seconds = math.ceil(seconds)
  return ("%d:%02d"):format(seconds // 60, seconds % 60)
end

---Rewrites one line of a terminal, at most ten times a second.
---@param total integer
---@return table # to be called with the frames done, and closed
local function progress_bar(total)
  local shown_at, first_at = nil, nil
  local visible = total > 1 and system.is_terminal()
  local function show(_, done)
    local now = cl.now()
    first_at = done == 1 and now or first_at
    if not visible or (shown_at and now - shown_at < 0.1 and done < total) then return end
    shown_at = now
    local filled = bar_cells * done // total
    local left = done > 1
        and done < total
        and clock_text((now - first_at) / (done - 1) * (total - done)) .. " left"
      or ""
    io.stderr:write(
      ("\r[%s%s] %d/%d frames  %-12s"):format(
        ("#"):rep(filled),
        ("."):rep(bar_cells - filled),
        done,
        total,
        left
      )
    )
  end
  local function finish()
    if shown_at then io.stderr:write("\n") end
  end
  return setmetatable({}, { __call = show, __close = finish })
end

---@param pattern string
---@return (fun(index: integer): string)? # nil if the name has no frame number in it
local function numbering(pattern)
  local before, format, after = pattern:match("^(.*)(%%0?%d?d)(.*)$")
  return before and function(index) return before .. format:format(index) .. after end
end

local formats =
  { png = true, jpg = true, jpeg = true, bmp = true, tga = true, ppm = true, npy = true }

---Finds out before the frames are drawn, which may take long, that they could not be saved.
---@param caller string
---@param path string
local function check_destination(caller, path)
  if not (formats[(path:match("%.(%w+)$") or ""):lower()] or Video.rate_of(path)) then
    check.fail(
      caller,
      "cannot save '%s': use .png, .jpg, .bmp, .tga, .ppm, .npy, .gif, .mp4 or .webm",
      path
    )
  end
  local folder = path:match("^(.+)/")
  if not folder then return end
  local names, cause = system.list(folder)
  if not names then
    check.fail(caller, "cannot save '%s': cannot read the folder '%s': %s", path, folder, cause)
  end
end

---This and the next are called with each frame's number and the session, and then closed.
---@param path string
---@param total integer
---@return table
local function picture_files(path, total)
  local name_of = numbering(path)
  local function save(_, index, session)
    local name = name_of and name_of(index) or index == total and path
    if not name then return end
    local picture <close> = session:picture()
    cl.save(name, name:lower():find("%.ppm$") and picture[{ {}, {}, { 1, 3 } }] or picture)
  end
  return setmetatable({}, { __call = save, __close = function() end })
end

---@param path string
---@param total integer
---@param caller string
---@return table
local function video_file(path, total, caller)
  local video
  local function save(_, index, session)
    local picture <close> = session:picture()
    local height, width = table.unpack(picture.shape)
    video = video or Video.open(caller, path, { width, height }, total)
    if width ~= video.size[1] or height ~= video.size[2] then
      check.fail(
        caller,
        "frame %d has another size than the first: give a size for the video",
        index
      )
    end
    video:add(picture:tobytes())
    if index == total then video:finish() end
  end
  return setmetatable({}, { __call = save, __close = function() local _ <close> = video end })
end

---@param session clune.view.Session
---@param options { out: string, frames: integer?, stats: boolean?, caller: string? }
---@return number[] # the seconds that the first frame took, and all the others, without saving
---@return integer # the frames
return function(session, options)
  local caller, rate = options.caller or "view", Video.rate_of(options.out)
  local total = options.frames or rate and session.demo.animate and usual_video_seconds * rate or 1
  local name_of = not rate and numbering(options.out)
  check_destination(caller, name_of and name_of(1) or options.out)
  local save <close> = (rate and video_file or picture_files)(options.out, total, caller)
  local progress <close> = progress_bar(total)
  local seconds = { 0, 0 }
  progress(0)
  for index = 1, total do
    local start, part = cl.now(), math.min(index, 2)
    session:step(rate and 1 / rate)
    -- A frame is timed as far as a window would take it: in colour, and on the host.
    if options.stats and session.shown.kind ~= "plot" then
      local colors <close> = session:colors()
      system.download(colors)
    end
    seconds[part] = seconds[part] + cl.now() - start
    save(index, session)
    progress(index)
  end
  return seconds, total
end
