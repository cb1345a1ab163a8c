// A whole Pico on rp2040js, with a microphone on its pins. Its USB serial port is this
// process's standard input and output. pico.py starts it, with the name of a JSON file.

const fs = require("node:fs");
const { ConsoleLogger, LogLevel, Simulator, USBCDC } = require("rp2040js");

const config = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const { rp2040: chip, clock } = new Simulator();
const FLASH = 0x10000000;
const RAM = 0x20000000;

function words(path) {
  return new Uint32Array(new Uint8Array(fs.readFileSync(path)).buffer);
}

function every(nanos, action) {
  const alarm = clock.createAlarm(() => {
    action();
    alarm.schedule(nanos);
  });
  alarm.schedule(nanos);
}

// rp2040js has no flash chip to talk to, so the boot ROM's two ways of writing it are trapped.
function makeFlashWritable() {
  const rom = new Uint16Array(chip.bootrom.buffer);
  const [BKPT, BX_LR] = [0xbe00, 0x4770];
  const traps = { RE: [BKPT | 1, BX_LR], RP: [BKPT | 2, BX_LR], EX: [BX_LR] };
  for (let entry = rom[0x14 / 2] / 2; rom[entry]; entry += 2) {
    const name = String.fromCharCode(rom[entry] & 255, rom[entry] >> 8);
    if (name in traps) rom.set(traps[name], rom[entry + 1] >> 1);
  }
  chip.onBreak = (code) => {
    const [at, second, third] = chip.core.registers;
    if (code === 1) chip.flash.fill(0xff, at, at + second);
    else if (code === 2) chip.flash.set(chip.sram.subarray(second - RAM, second - RAM + third), at);
    else throw new Error(`the firmware hit a fault at 0x${chip.core.PC.toString(16)}`);
  };
}

// rp2040js runs PIO as fast as the host can. Here it keeps to its dividers, a frame at a time.
function clockThePios() {
  const SLICE_NANOS = 62500;
  for (const pio of chip.pio) pio.run = () => {};
  const machines = chip.pio.flatMap((pio) => pio.machines.map((machine) => ({ machine, due: 0 })));
  every(SLICE_NANOS, () => {
    for (const entry of machines) {
      const { machine } = entry;
      if (!machine.enabled) continue;
      const divider = (machine.clockDivInt || 65536) + machine.clockDivFrac / 256;
      entry.due += (SLICE_NANOS * chip.clkSys) / 1e9 / divider;
      while (entry.due >= 1) {
        const before = machine.cycles;
        machine.step();
        machine.pio.checkChangedPins();
        entry.due -= Math.max(machine.cycles - before, 1);
      }
    }
  });
}

// Each microphone's tape starts again whenever its clock does. Its function returns a way to ask
// how many samples it has played.

// An INMP441 on the left channel: 24 bits, the first one clock after WS falls.
function wireI2s() {
  const tape = words(config.tape);
  const [sck, ws, sd] = ["sck", "ws", "sd"].map((role) => chip.gpio[config.pins[role]]);
  let [frame, bit, isRight, lastEdge] = [0, 32, true, -Infinity];
  sck.addListener(() => {
    if (clock.nanos - lastEdge > 1e6) [frame, bit, isRight] = [0, 32, true];
    lastEdge = clock.nanos;
    if (!sck.outputValue) {
      sd.rawInputValue = bit < 24 && ((tape[frame] >>> (31 - bit)) & 1) === 1;
      bit++;
    } else if (ws.outputValue !== isRight) {
      isRight = !isRight;
      if (!isRight) [frame, bit] = [(frame + 1) % tape.length, 0];
    }
  });
  return () => frame;
}

// A PDM microphone whose SEL is low: it gives each bit as the clock falls.
function wirePdm() {
  const tape = words(config.tape);
  const [clk, dat] = [chip.gpio[config.pins.clk], chip.gpio[config.pins.dat]];
  let [bit, lastEdge] = [0, -Infinity];
  clk.addListener(() => {
    if (!clk.outputEnable) return;
    if (clock.nanos - lastEdge > 1e6) bit = 0;
    lastEdge = clock.nanos;
    if (clk.outputValue) bit = (bit + 1) % (32 * tape.length);
    else dat.rawInputValue = ((tape[bit >>> 5] >>> (31 - (bit & 31))) & 1) === 1;
  });
  return () => bit >>> 6;
}

// An amplifier at one of the converter's inputs. Its tape has a reading for each 1/32,000 s, and
// is played by the time, so that a converter at another rate would not hear it rightly.
function wireAnalogue() {
  const tape = new Uint16Array(words(config.tape).buffer);
  const { adc } = chip;
  const convert = adc.onADCRead;
  let [place, began, lastRead] = [0, 0, -Infinity];
  adc.onADCRead = (channel) => {
    if (clock.nanos - lastRead > 5e5) began = clock.nanos;
    lastRead = clock.nanos;
    place = Math.round(((clock.nanos - began) * 32000) / 1e9) % tape.length;
    adc.channelValues[config.pins.adc - 26] = tape[place];
    convert(channel);
  };
  return () => place >> 1;
}

// For each slice of time: the cycles run from each page of RAM, those run from anywhere else,
// and the place on the tape.
function trace(played) {
  const cycles = new Uint32Array(config.pages + 2);
  const file = fs.openSync(config.trace, "w");
  every(config.slice_ms * 1e6, () => {
    cycles[config.pages + 1] = played();
    fs.writeSync(file, cycles);
    cycles.fill(0);
  });
  return cycles;
}

console.warn = () => {}; // of registers that are not modelled, such as the second core's
chip.logger = new ConsoleLogger(LogLevel.Error, true);
chip.loadBootrom(words(config.bootrom));
chip.flash.set(fs.readFileSync(config.image));
makeFlashWritable();
clockThePios();
const cycles = trace({ I2S: wireI2s, PDM: wirePdm, analogue: wireAnalogue }[config.kind]());

const usb = new USBCDC(chip.usbCtrl);
let input = Buffer.alloc(0);
let isConnected = false;
usb.onDeviceConnected = () => (isConnected = true);
usb.onSerialData = (data) => process.stdout.write(Buffer.from(data));
process.stdin.on("data", (data) => (input = Buffer.concat([input, data])));
process.stdin.on("end", () => process.exit());

function run() {
  const { core } = chip;
  let sent = 0;
  while (isConnected && sent < input.length && !usb.txFIFO.full) usb.sendSerialByte(input[sent++]);
  input = input.subarray(sent);
  const began = performance.now();
  const end = clock.nanos + 2e6;
  while (clock.nanos < end) {
    if (core.waiting) {
      clock.tick(clock.nanosToNextAlarm);
    } else {
      const page = (core.PC - RAM) >>> config.page_bits;
      const spent = core.executeInstruction();
      cycles[Math.min(page, config.pages)] += spent;
      clock.tick((spent * 1e9) / chip.clkSys);
    }
  }
  if (performance.now() - began < 1) setTimeout(run, 1); // no faster than a real one
  else setImmediate(run);
}

chip.core.PC = FLASH;
run();
