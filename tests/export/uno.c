/* Runs a sketch on a simulated Uno with PCA9685s on its bus: uno SKETCH.elf SECONDS < SCRIPT
 *
 * A line of the script is a time in us and a byte for the serial port. It prints, each with its time in us:
 *   P time pin width_us       at the end of a pulse, with the time of its start
 *   I time address byte...    at the end of a write on the bus
 *   S time byte               for the serial port
 * and last "R 0 bytes", the most memory that was in use. */
#include <stdio.h>
#include <stdlib.h>

#include <simavr/avr_ioport.h>
#include <simavr/avr_twi.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>

static avr_t *avr;
static double rose_us[20];
static unsigned char message[64];
static int message_length = -1, address;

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

static void on_bus(avr_irq_t *irq, uint32_t value, void *answer) {
    avr_twi_msg_irq_t event = {.u.v = value};
    if ((event.u.twi.msg & TWI_COND_STOP) && message_length >= 0) {
        printf("I %.1f %d", now_us(), address);
        for (int i = 0; i < message_length; i++) printf(" %d", message[i]);
        printf("\n");
        message_length = -1;
    }
    if (event.u.twi.msg & TWI_COND_START) {
        address = event.u.twi.addr >> 1;
        message_length = address == 0x40 || address == 0x41 ? 0 : -1;
    }
    if (message_length < 0) return;
    if (event.u.twi.msg & TWI_COND_WRITE) message[message_length++] = event.u.twi.data;
    avr_raise_irq(answer, avr_twi_irq_msg(TWI_COND_ACK, event.u.twi.addr, 1));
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

    double end_us = 1e6 * atof(arguments[2]), due_us;
    int byte, lowest_stack = avr->ramend;
    int is_waiting = scanf("%lf %d", &due_us, &byte) == 2;
    while (now_us() < end_us) {
        int state = avr_run(avr);
        if (state == cpu_Crashed || state == cpu_Done) return 2;
        int stack = avr->data[R_SPL] | avr->data[R_SPH] << 8;
        if (stack < lowest_stack && avr->sreg[S_I]) lowest_stack = stack; /* it is changed by halves, with interrupts off */
        if (is_waiting && now_us() >= due_us) {
            avr_raise_irq(serial_in, byte);
            is_waiting = scanf("%lf %d", &due_us, &byte) == 2;
        }
    }
    printf("R 0 %d\n", firmware.datasize + firmware.bsssize + avr->ramend - lowest_stack);
    return 0;
}
