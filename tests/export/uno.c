/* Runs a sketch on a simulated Uno with PCA9685s and an MPU6050 on its bus: uno SKETCH.elf
 *
 * Its input is lines, with times in us:
 *   S time byte       a byte for the serial port, after those that are waiting
 *   M state byte...   the MPU6050 is away (0), there (1) or back from a loss of power (2), and its 14 bytes of data
 *   R time            run until then, and print "R time bytes", with the most memory that has been in use
 * As it runs, it prints:
 *   P time pin width_us       at the end of a pulse, with the time of its start
 *   I time address byte...    at the end of a write to a PCA9685
 *   S time byte               for the serial port */
#include <stdio.h>
#include <stdlib.h>

#include <simavr/avr_ioport.h>
#include <simavr/avr_twi.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>

enum { IMU_ADDRESS = 0x68, IMU_DATA = 0x3B, IMU_DATA_BYTES = 14, IMU_POWER = 0x6B, IMU_ASLEEP = 0x40, QUEUE = 1 << 16 };

static avr_t *avr;
static double rose_us[20];
static unsigned char message[64], imu[256] = {[IMU_POWER] = IMU_ASLEEP}, imu_place;
static int message_length = -1, address, imu_state;
static double due_us[QUEUE];
static int letters[QUEUE];

static double now_us(void) { return avr->cycle / 16.0; }

static void on_pin(avr_irq_t *irq, uint32_t level, void *pin) {
    double *rose = &rose_us[(long)pin];
    if ((level & 1) && !*rose) *rose = now_us();
    if (!(level & 1) && *rose) {
        printf("P %.1f %ld %.2f\n", *rose, (long)pin, now_us() - *rose);
        *rose = 0;
    }
}

static void on_serial(avr_irq_t *irq, uint32_t byte, void *unused) { printf("S %.1f %u\n", now_us(), byte); }

static void end_message(void) {
    if (address == IMU_ADDRESS && message_length > 0) {
        imu_place = message[0];
        for (int i = 1; i < message_length; i++) imu[imu_place++] = message[i];
    } else if (message_length > 0) {
        printf("I %.1f %d", now_us(), address);
        for (int i = 0; i < message_length; i++) printf(" %d", message[i]);
        printf("\n");
    }
    message_length = -1;
}

static void on_bus(avr_irq_t *irq, uint32_t value, void *answer) {
    avr_twi_msg_t event = ((avr_twi_msg_irq_t){.u.v = value}).u.twi;
    if (event.msg & (TWI_COND_STOP | TWI_COND_START)) end_message();
    if (event.msg & TWI_COND_START) {
        address = event.addr >> 1;
        message_length = address == 0x40 || address == 0x41 || (address == IMU_ADDRESS && imu_state) ? 0 : -1;
    }
    if (message_length < 0) return;
    if (event.msg & TWI_COND_WRITE) message[message_length++] = event.data;
    if (event.msg & TWI_COND_READ) {
        avr_raise_irq(answer, avr_twi_irq_msg(TWI_COND_READ, event.addr, imu[IMU_POWER] & IMU_ASLEEP ? 0 : imu[imu_place++]));
    } else {
        avr_raise_irq(answer, avr_twi_irq_msg(TWI_COND_ACK, event.addr, 1));
    }
}

int main(int count, char **arguments) {
    elf_firmware_t firmware = {0};
    if (elf_read_firmware(arguments[1], &firmware)) return 1;
    avr = avr_make_mcu_by_name("atmega328p");
    avr_init(avr);
    firmware.frequency = 16000000;
    avr_load_firmware(avr, &firmware);

    uint32_t quiet = 0; /* no echo, and no sleeping while the sketch polls */
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &quiet);
    avr_irq_t *serial_in = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_INPUT);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), UART_IRQ_OUTPUT), on_serial, NULL);
    avr_irq_t *bus_in = avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_INPUT);
    avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_TWI_GETIRQ(0), TWI_IRQ_OUTPUT), on_bus, bus_in);
    for (long pin = 2; pin < 20; pin++) {
        char port = pin < 8 ? 'D' : pin < 14 ? 'B' : 'C';
        int bit = pin < 8 ? pin : pin < 14 ? pin - 8 : pin - 14;
        avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ(port), bit), on_pin, (void *)pin);
    }

    unsigned short queued = 0, sent = 0;
    int lowest_stack = avr->ramend;
    char kind;
    double number;
    while (scanf(" %c %lf", &kind, &number) == 2) {
        if (kind == 'S') {
            due_us[queued] = number;
            if (scanf("%d", &letters[queued++]) != 1) return 1;
        } else if (kind == 'M') {
            imu_state = number;
            if (imu_state == 2) imu[IMU_POWER] = IMU_ASLEEP;
            for (int i = 0; i < IMU_DATA_BYTES; i++) if (scanf("%hhu", &imu[IMU_DATA + i]) != 1) return 1;
        } else {
            while (now_us() < number) {
                int state = avr_run(avr);
                if (state == cpu_Crashed || state == cpu_Done) return 2;
                int stack = avr->data[R_SPL] | avr->data[R_SPH] << 8;
                if (stack < lowest_stack && avr->sreg[S_I]) lowest_stack = stack; /* it is changed by halves, with interrupts off */
                if (sent != queued && now_us() >= due_us[sent]) avr_raise_irq(serial_in, letters[sent++]);
            }
            printf("R %.1f %d\n", now_us(), firmware.datasize + firmware.bsssize + avr->ramend - lowest_stack);
            fflush(stdout);
        }
    }
    return 0;
}
